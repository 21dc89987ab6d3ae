-- The :Looplens command.
local looplens = require("looplens")

local M = {}

local ACTIONS = { "order", "host", "toggle", "view" }

---@param arguments string[]
function M.run(arguments)
  local action = arguments[1]
  if vim.list_contains(ACTIONS, action) then
    looplens[action](arguments[2])
  else
    require("looplens.server").notify(("unknown action %q; choose from %s"):format(action, table.concat(ACTIONS, ", ")))
  end
end

---@param lead string The word being typed.
---@param typed string The command line up to the cursor.
---@return string[]
function M.complete(lead, typed)
  local action = typed:match("Loop%a*%s+(%S+)%s")
  local choices = not action and ACTIONS or action == "host" and looplens.hosts or {}
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, lead)
  end, choices)
end

return M
