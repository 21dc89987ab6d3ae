-- The Neovim plugin's tests. Runs the case that its argument names, or else lists them.
local shared = vim.json.decode(vim.env.SHARED)

local function assert_equal(actual, expected)
  assert(vim.deep_equal(actual, expected), ("expected %s, got %s"):format(vim.inspect(expected), vim.inspect(actual)))
end

local function assert_contains(text, part)
  assert(text:find(part, 1, true), ("expected %q in %q"):format(part, text))
end

local function becomes(read, expected)
  vim.wait(shared.PATIENCE_MS, function()
    return vim.deep_equal(read(), expected)
  end, 50)
  assert_equal(read(), expected)
end

local function hints()
  local found = vim.lsp.inlay_hint.get({ bufnr = 0 })
  table.sort(found, function(a, b)
    return a.inlay_hint.position.line < b.inlay_hint.position.line
  end)
  return vim.tbl_map(function(hint)
    return hint.inlay_hint.label
  end, found)
end

local function edit(name, lines)
  vim.cmd.edit(name)
  if lines then
    vim.api.nvim_buf_set_lines(0, 0, -1, false, lines)
  end
end

local function open_example()
  edit("order.js")
  becomes(hints, shared.ORDER_HINTS)
end

local function text_of(bufnr)
  return table.concat(vim.api.nvim_buf_get_lines(bufnr, 0, -1, false), "\n")
end

local function hover_text()
  vim.cmd.normal("K")
  becomes(function()
    return vim.b.lsp_floating_preview ~= nil
  end, true)
  return text_of(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview))
end

---Stands in for the TypeScript server, with one hint and one hover.
local function start_other_server()
  local results = {
    initialize = { capabilities = { textDocumentSync = 1, hoverProvider = true, inlayHintProvider = true } },
    ["textDocument/hover"] = { contents = "the other hover" },
    ["textDocument/inlayHint"] = { { position = { line = 5, character = 0 }, label = "other" } },
  }
  vim.lsp.start({
    name = "other",
    cmd = function(dispatchers)
      return {
        request = function(method, _, reply)
          vim.schedule(function()
            reply(nil, results[method])
          end)
          return true, 1
        end,
        notify = function(method)
          if method == "exit" then
            dispatchers.on_exit(0, 0)
          end
          return true
        end,
        is_closing = function() end,
        terminate = function() end,
      }
    end,
  })
end

local TWO_PRINTS = { 'queueMicrotask(() => console.log("b"));', 'console.log("a");' }

local cases = {}

cases["hints appear with no set-up, and a hover gives the cause"] = function()
  open_example()
  vim.api.nvim_win_set_cursor(0, { 7, 28 })
  assert_contains(hover_text(), "setTimeout")
end

cases["a buffer with no name gets hints"] = function()
  vim.api.nvim_buf_set_lines(0, 0, -1, false, TWO_PRINTS)
  vim.bo.filetype = "javascript"
  becomes(hints, { "#2 microtask", "#1 sync" })
end

cases["the quick fix mends a var in a loop"] = function()
  edit("loop.js")
  becomes(function()
    return vim.tbl_get(vim.diagnostic.get(0), 1, "code")
  end, "var-in-loop")
  vim.diagnostic.jump({ count = 1 })
  vim.ui.select = function(actions, _, choose)
    choose(actions[1])
  end
  vim.lsp.buf.code_action()
  becomes(hints, { "#2,3,4 timer 100ms → 0, 1, 2", "#1 sync" })
  assert_contains(text_of(0), "for (let i")
end

cases[":Looplens host switches the host"] = function()
  local function host()
    return vim.b.looplens_host
  end
  edit("[id] é.js", { "const timer = setTimeout(() => console.log(typeof timer), 5);" })
  becomes(hints, { "#1 timer 5ms → object" })
  becomes(host, "node")
  vim.cmd("Looplens host browser")
  becomes(hints, { "#1 timer 5ms → number" })
  becomes(host, "browser")

  vim.cmd.enew()
  vim.cmd("Looplens host node")
  vim.cmd.buffer("#")
  becomes(hints, { "#1 timer 5ms → object" })
end

cases[":Looplens order fills the location list"] = function()
  edit("emoji.js", { '/* 😀 */ queueMicrotask(() => console.log("b"));', 'console.log("a");' })
  becomes(hints, { "#2 microtask", "#1 sync" })
  vim.cmd("Looplens order")
  becomes(function()
    return vim.tbl_map(function(item)
      return { item.lnum, item.col, item.text }
    end, vim.fn.getloclist(0))
  end, { { 2, 1, "#1 sync: a" }, { 1, 33, "#2 microtask: b" } })
end

cases[":Looplens view opens the unsaved buffer's page"] = function()
  edit("unsaved.js", TWO_PRINTS)
  becomes(hints, { "#2 microtask", "#1 sync" })
  local opened
  vim.ui.open = function(path)
    opened = path
  end
  vim.cmd("Looplens view")
  becomes(function()
    return type(opened)
  end, "string")
  local page = table.concat(vim.fn.readfile(opened), "\n")
  assert_contains(page, "<!DOCTYPE html>")
  assert_contains(page, "queueMicrotask(() => console.log(")
end

cases["another server keeps its hints and hovers"] = function()
  open_example()
  start_other_server()
  local both = vim.deepcopy(shared.ORDER_HINTS)
  table.insert(both, 3, "other")
  becomes(hints, both)
  vim.api.nvim_win_set_cursor(0, { 7, 28 })
  local hover = hover_text()
  assert_contains(hover, "the other hover")
  assert_contains(hover, "setTimeout")
  vim.cmd("Looplens toggle")
  becomes(hints, { "other" })
  vim.cmd("Looplens toggle")
  becomes(hints, both)
end

cases["settings come from vim.lsp.config"] = function()
  vim.lsp.config("looplens", { settings = { looplens = { hints = { detail = "number" } } } })
  edit("two.js", TWO_PRINTS)
  becomes(hints, { "#2", "#1" })
end

cases["hints stay in place on a half-typed line"] = function()
  open_example()
  vim.api.nvim_buf_set_lines(0, 0, 0, false, { "console.log(," })
  becomes(function()
    return vim.tbl_get(vim.lsp.inlay_hint.get({ bufnr = 0 }), 1, "inlay_hint", "position", "line")
  end, 2)
  assert_equal(hints(), shared.ORDER_HINTS)
end

cases["commands complete, and mistakes are explained"] = function()
  assert_equal(vim.fn.getcompletion("Looplens t", "cmdline"), { "toggle" })
  assert_equal(vim.fn.getcompletion("Looplens host n", "cmdline"), { "node", "node10" })
  local said
  vim.notify = function(message)
    said = message
  end
  local mistakes = { ["host deno"] = "choose from auto", odrer = "choose from order", order = "not attached" }
  for command, advice in pairs(mistakes) do
    vim.cmd("Looplens " .. command)
    assert_contains(said, advice)
  end
end

cases[":checkhealth finds the binary, or says how to get it"] = function()
  local function report_shows(text)
    vim.cmd.checkhealth("looplens")
    becomes(function()
      return text_of(0):find(text, 1, true) ~= nil
    end, true)
  end
  report_shows("OK looplens ")
  vim.lsp.config("looplens", { cmd = { "no-such-looplens" } })
  report_shows("cargo install")
end

cases[":help finds every command"] = function()
  for _, action in ipairs(vim.fn.getcompletion("Looplens ", "cmdline")) do
    vim.cmd.help(":Looplens-" .. action)
    assert_contains(vim.api.nvim_get_current_line(), ":Looplens " .. action)
  end
end

if arg[1] then
  cases[arg[1]]()
else
  io.write(vim.json.encode(vim.fn.sort(vim.tbl_keys(cases))))
end
