-- Talking to the running language server.
local M = {}

---@param message string
---@param level? integer An error, unless given.
function M.notify(message, level)
  vim.notify("looplens: " .. message, level or vim.log.levels.ERROR)
end

---The client that serves the current buffer. Tells the user where there is none.
---@return vim.lsp.Client?
function M.client()
  local client = vim.lsp.get_clients({ name = "looplens", bufnr = 0 })[1]
  if not client then
    M.notify("not attached to this buffer; see :checkhealth looplens")
  end
  return client
end

---Sends one of looplens's own requests about the current buffer.
---@param method string
---@param on_result fun(result: table, client: vim.lsp.Client, bufnr: integer)
function M.request(method, on_result)
  local client = M.client()
  if not client then
    return
  end
  local bufnr = vim.api.nvim_get_current_buf()
  client:request(method, { textDocument = vim.lsp.util.make_text_document_params(bufnr) }, function(err, result)
    if err then
      M.notify(err.message)
    elseif vim.api.nvim_buf_is_loaded(bufnr) then
      on_result(result, client, bufnr)
    end
  end, bufnr)
end

---Merges `changes` into the settings of the running server and of any started later.
---@param changes table
function M.configure(changes)
  vim.lsp.config("looplens", { settings = { looplens = changes } })
  for _, client in ipairs(vim.lsp.get_clients({ name = "looplens" })) do
    client.settings = vim.tbl_deep_extend("force", client.settings, { looplens = changes })
    client:notify("workspace/didChangeConfiguration", { settings = client.settings })
  end
end

return M
