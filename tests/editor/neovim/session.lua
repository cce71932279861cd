-- Edits the `game` template through Neovim's own commands, and fails at the first surprise.

local PATIENCE_MS = 30000

---@param what string
---@param condition fun(): boolean
local function await(what, condition)
  assert(vim.wait(PATIENCE_MS, condition, 10), "gave up waiting for " .. what)
end

---@param path string
local function edit(path)
  vim.cmd.edit(path)
  await("the server", function()
    local client = vim.lsp.get_clients({ bufnr = 0, name = "tsdev" })[1]
    return client ~= nil and client.initialized == true
  end)
end

--- Puts the cursor on the first match of a pattern in the buffer.
---@param pattern string
local function go_to(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, "c") > 0, "there is no " .. pattern)
end

---@return string
local function file_name()
  return vim.fn.expand("%:t")
end

local function diagnostics()
  edit("src/main.bas")
  local line = 'PRINT "£▀";USR @scrol'
  vim.api.nvim_buf_set_lines(0, 0, 0, false, { line })
  await("an error", function()
    return #vim.diagnostic.get(0) == 1
  end)
  local found = vim.diagnostic.get(0)[1]
  assert(line:sub(found.col + 1, found.end_col) == "@scrol", vim.inspect(found))

  go_to("@scrol$")
  vim.lsp.buf.code_action({ apply = true })
  await("the quick fix", function()
    return #vim.diagnostic.get(0) == 0 and vim.fn.getline(1) == line .. "l"
  end)
  vim.cmd("1delete")
end

local function definition()
  go_to([[USR @\zsscroll]])
  vim.lsp.buf.definition()
  await("the routine", function()
    return file_name() == "scroll.asm" and vim.startswith(vim.fn.getline("."), "scroll:")
  end)
end

local function references()
  edit("src/scroll.asm")
  go_to("^scroll:")
  ---@type string[]
  local files = {}
  vim.lsp.buf.references(nil, {
    on_list = function(list)
      for _, item in ipairs(list.items) do
        table.insert(files, vim.fs.basename(item.filename))
      end
    end,
  })
  await("the references", function()
    return #files > 0
  end)
  table.sort(files)
  assert(vim.deep_equal(files, { "game.test", "main.bas", "scroll.asm" }), vim.inspect(files))
end

local function hover()
  go_to("ldir")
  vim.lsp.buf.hover()
  await("the hover", function()
    return vim.b.lsp_floating_preview ~= nil
  end)
  local window = vim.b.lsp_floating_preview
  local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false)
  local text = table.concat(lines, "\n")
  assert(text:find("ED B0", 1, true) and text:find("21 T-states", 1, true), text)
  vim.api.nvim_win_close(window, true)
end

local function rename()
  go_to("^scroll:")
  vim.lsp.buf.rename("drift")
  await("the rename", function()
    return vim.startswith(vim.fn.getline("."), "drift:")
  end)
  vim.cmd("silent wall")
end

local function completion()
  edit("src/main.bas")
  vim.api.nvim_buf_set_lines(0, 0, 0, false, { "PRINT USR @dri " })
  go_to([[@dri\zs ]])
  local place = vim.lsp.util.make_position_params(0, "utf-16")
  local answers = vim.lsp.buf_request_sync(0, "textDocument/completion", place, PATIENCE_MS)
  local _, answer = next(answers or {})
  local first = assert(answer, "no answer came").result.items[1]
  vim.lsp.util.apply_text_edits({ first.textEdit }, vim.api.nvim_get_current_buf(), "utf-16")
  assert(vim.fn.getline(1) == "PRINT USR @drift ", vim.fn.getline(1))
end

diagnostics()
definition()
references()
hover()
rename()
completion()
io.write("done\n")
