if vim.g.loaded_looplens then
  return
end
vim.g.loaded_looplens = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("looplens needs Neovim 0.11 or later", vim.log.levels.WARN)
  return
end

local group = vim.api.nvim_create_augroup("looplens", {})

vim.api.nvim_create_autocmd("LspAttach", {
  group = group,
  desc = "Show looplens's hints, which Neovim leaves off by default",
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "looplens" then
      vim.lsp.inlay_hint.enable(true, { bufnr = event.buf })
      -- With no colour scheme, hints take the colour of filler lines and can hardly be read.
      if not vim.g.colors_name and vim.api.nvim_get_hl(0, { name = "LspInlayHint" }).link == "NonText" then
        vim.api.nvim_set_hl(0, "LspInlayHint", { link = "DiagnosticHint" })
      end
    end
  end,
})

vim.api.nvim_create_autocmd("BufWinEnter", {
  group = group,
  desc = "Ask for hints again: Neovim does not refresh a hidden buffer when the host or an import changes",
  callback = function(event)
    local buffer = { bufnr = event.buf }
    if vim.b[event.buf].looplens_host and vim.lsp.inlay_hint.is_enabled(buffer) then
      vim.lsp.inlay_hint.enable(true, buffer)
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
