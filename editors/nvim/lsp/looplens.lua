---@type vim.lsp.Config
return {
  cmd = { "looplens", "lsp" },
  filetypes = { "javascript", "javascriptreact", "typescript", "typescriptreact", "html", "vue", "markdown" },
  -- No root markers: the server finds each file's project itself, so one process serves every buffer.
  init_options = { status = true },
  handlers = {
    ["looplens/status"] = function(_, status)
      require("looplens").on_status(status)
    end,
  },
}
