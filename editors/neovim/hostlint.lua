vim.lsp.config("hostlint", {
  cmd = { "hostlint", "server" },
  filetypes = { "python" },
  root_markers = { "hostlint.toml", "pyproject.toml", ".git" },
})
vim.lsp.enable("hostlint")
