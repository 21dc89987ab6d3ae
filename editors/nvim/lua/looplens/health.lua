local M = {}

function M.check()
  vim.health.start("looplens")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Neovim 0.11 or later is needed")
  end

  local program = vim.lsp.config.looplens.cmd[1]
  if vim.fn.executable(program) == 0 then
    return vim.health.error(("`%s` was not found"):format(program), {
      "In a checkout of looplens, run `cargo install --locked --path server`",
      "Or name another binary: see :help looplens-settings",
    })
  end
  local version = vim.system({ program, "--version" }, { text = true }):wait()
  if version.code ~= 0 then
    return vim.health.error(("`%s --version` failed: %s"):format(program, version.stderr))
  end
  vim.health.ok(("%s (%s)"):format(vim.trim(version.stdout), vim.fn.exepath(program)))

  local client = vim.lsp.get_clients({ name = "looplens" })[1]
  if client then
    vim.health.ok(("The server is running, attached to %d buffer(s)"):format(vim.tbl_count(client.attached_buffers)))
  else
    vim.health.info("The server is not running. It starts when you open a file that it reads.")
  end
end

return M
