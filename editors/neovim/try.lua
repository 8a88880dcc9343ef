-- Checks the snippet beside this file in a real Neovim: a finding shows, and its fix removes it.
-- Run with `hostlint` on PATH:  nvim --clean --headless -l editors/neovim/try.lua
local here = vim.fs.dirname(vim.fs.abspath(arg[0]))
local project = vim.fn.tempname()
vim.fn.mkdir(project, "p")
vim.fn.writefile({}, project .. "/hostlint.toml")

local function await(what, condition)
  assert(vim.wait(30000, condition, 50), "timed out waiting for " .. what)
end

vim.cmd("filetype on")
dofile(here .. "/hostlint.lua")
vim.cmd.edit(project .. "/listeners.py")
vim.api.nvim_buf_set_lines(0, 0, -1, true, {
  "import weakref",
  "",
  "",
  "class Panel:",
  "    def __init__(self):",
  '        self.icon, self.on_change = "🔔", weakref.ref(self.redraw)',
  "",
  "    def redraw(self):",
  "        print(self.icon)",
})

await("a finding", function() return #vim.diagnostic.get(0) > 0 end)
local finding = vim.diagnostic.get(0)[1]
local marked = vim.api.nvim_buf_get_text(0, finding.lnum, finding.col, finding.end_lnum, finding.end_col, {})[1]
print(("line %d, `%s`: %s %s\n"):format(finding.lnum + 1, marked, finding.code, finding.message))
assert(finding.code == "HL104" and marked == "self.redraw", "not the expected finding")

vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action) return action.kind == "quickfix" and not action.title:find("Ignore") end,
})
await("the finding to go", function() return #vim.diagnostic.get(0) == 0 end)
local line = vim.api.nvim_buf_get_lines(0, finding.lnum, finding.lnum + 1, true)[1]
print("after the fix: " .. vim.trim(line) .. "\n")
assert(line:find('"🔔", weakref.WeakMethod(self.redraw)', 1, true), "the fix was not applied")
