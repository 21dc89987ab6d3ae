if vim.g.loaded_looplens then
  return
end
vim.g.loaded_looplens = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("looplens needs Neovim 0.11 or later", vim.log.levels.WARN)
  return
end

vim.api.nvim_create_autocmd("LspAttach", {
  group = vim.api.nvim_create_augroup("looplens", {}),
  desc = "Show looplens's hints, which Neovim leaves off by default",
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "looplens" then
      vim.lsp.inlay_hint.enable(true, { bufnr = event.buf })
    end
  end,
})

vim.api.nvim_create_user_command("Looplens", function(command)
  require("looplens.command").run(command.fargs)
end, {
  nargs = "+",
  desc = "Print order: order, host, toggle or view",
  complete = function(lead, line, cursor)
    return require("looplens.command").complete(lead, line:sub(1, cursor))
  end,
})

vim.lsp.enable("looplens")
