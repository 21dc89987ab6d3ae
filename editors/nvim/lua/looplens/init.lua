local server = require("looplens.server")

local M = {}

M.hosts = { "auto", "node", "browser", "node10" }

---@param print table One print of a `looplens/order` result.
---@param timeline table
---@return string
local function describe(print, timeline)
  -- A JSON null is nil in Neovim 0.11, and vim.NIL later.
  local text = type(print.text) == "string" and print.text or "(text not known)"
  local name = type(timeline.name) == "string" and timeline.name .. " " or ""
  local range = print.last > print.first and "~" .. print.last or ""
  local mark = print.repeats and "+" or print.maybe and "?" or ""
  return ("%s#%d%s%s %s: %s"):format(name, print.first, range, mark, print.queue, text)
end

---Fills the location list with the current buffer's prints, timeline by timeline, in print order.
function M.order()
  local window = vim.api.nvim_get_current_win()
  server.request("looplens/order", function(order, client, bufnr)
    local items = {}
    local function add(range, text)
      local line = vim.api.nvim_buf_get_lines(bufnr, range.start.line, range.start.line + 1, false)[1] or ""
      local column = vim.str_byteindex(line, client.offset_encoding, range.start.character, false)
      table.insert(items, { bufnr = bufnr, lnum = range.start.line + 1, col = column + 1, text = text })
    end
    for _, timeline in ipairs(order.timelines) do
      for _, print in ipairs(timeline.prints) do
        add(print.range, describe(print, timeline))
      end
      if not timeline.complete then
        add(timeline.range, "incomplete: " .. timeline.reason)
      end
    end
    if not vim.api.nvim_win_is_valid(window) then
      return
    end
    vim.fn.setloclist(window, {}, " ", { title = "looplens: print order on " .. order.host, items = items })
    if #items == 0 then
      return server.notify("nothing prints in this buffer", vim.log.levels.INFO)
    end
    vim.api.nvim_set_current_win(window)
    vim.cmd.lopen(math.min(#items, 10))
  end)
end

---Switches the simulated host.
---@param host? string One of `M.hosts`. Without it, asks.
function M.host(host)
  if not host then
    local prompt = ("Host to simulate (now %s)"):format(vim.b.looplens_host or "none")
    vim.ui.select(M.hosts, { prompt = prompt }, function(choice)
      if choice then
        M.host(choice)
      end
    end)
  elseif vim.list_contains(M.hosts, host) then
    server.configure({ host = host })
  else
    server.notify(("unknown host %q; choose from %s"):format(host, table.concat(M.hosts, ", ")))
  end
end

---Hides or shows looplens's hints. Neovim's own switch would hide those of other servers too.
function M.toggle()
  local wanted = vim.tbl_get(vim.lsp.config.looplens, "settings", "looplens", "hints", "enabled") ~= false
  local showing = wanted and vim.lsp.inlay_hint.is_enabled({ bufnr = 0 })
  server.configure({ hints = { enabled = not showing } })
  if not showing then
    vim.lsp.inlay_hint.enable(true, { bufnr = 0 })
  end
end

---Opens the current buffer's step-through page in the default browser.
function M.view()
  server.request("looplens/page", function(page)
    local path = vim.fn.tempname() .. ".html"
    vim.fn.writefile(vim.split(page.html, "\n"), path, "b")
    local _, failure = vim.ui.open(path)
    if failure then
      server.notify(("could not open %s: %s"):format(path, failure))
    end
  end)
end

---Keeps `b:looplens_host` up to date, for status lines.
---@param status { uri: string, host: string }
function M.on_status(status)
  for _, bufnr in ipairs(vim.api.nvim_list_bufs()) do
    if vim.b[bufnr].looplens_host ~= status.host and vim.uri_from_bufnr(bufnr) == status.uri then
      vim.b[bufnr].looplens_host = status.host
      vim.cmd.redrawstatus({ bang = true })
    end
  end
end

return M
