-- Finds the place in a file, or the session, that a line of the transcript points to.
local windows = require('agentls.windows')

local M = {}

--- Returns the line of the new file that a line of a diff stands at. A removed one stands where it was.
---@param lines string[]
---@param index integer
---@return integer?
local function line_in_diff(lines, index)
  local start = lines[index]:match('^\t@@ %S+ %+(%d+)')
  local number, sign = lines[index]:match('^\t *(%d+) ([ +-])')
  if sign ~= '-' then
    return tonumber(start or number)
  end
  while lines[index]:find('^\t *%d+ %-') do
    index = index - 1
  end
  local above = line_in_diff(lines, index)
  return above and above + (vim.startswith(lines[index], '\t@@ ') and 0 or 1)
end

---@param block agentls.Block
---@param index integer
---@return agentls.Location?
local function in_diff(block, index)
  local diffs = vim.tbl_get(block, 'item', 'tool', 'diffs') or vim.tbl_get(block, 'item', 'notice', 'diffs')
  local function is_heading(text)
    return vim.startswith(text, '± ')
  end
  local line = diffs and line_in_diff(block.lines, index)
  if line or diffs and is_heading(block.lines[index]) then
    local headings = #vim.tbl_filter(is_heading, vim.list_slice(block.lines, 1, index))
    return { path = diffs[math.max(headings, 1)].path, line = line }
  end
end

--- Returns the file that is named at a column, or else the line's first file with a line number.
---@param cwd string
---@param text string
---@param column integer
---@return agentls.Location?
local function in_text(cwd, text, column)
  local first
  for start, word, stop in text:gmatch('()([^%s%z`\'"*()<>%[%],;]+)()') do
    local path, line = word:match('^@?(.-):(%d+)')
    path = path or word:gsub('^@', ''):gsub('[.:!?]+$', '')
    local pointed = start <= column and column < stop
    if (pointed or line and not first) and vim.fn.filereadable(windows.resolve(cwd, path)) == 1 then
      first = { path = path, line = tonumber(line) }
      if pointed then
        break
      end
    end
  end
  return first
end

--- Returns the session that the item under the cursor is about. A call's output may name files instead.
---@param chat agentls.Chat
---@return string?
function M.session_at_cursor(chat)
  local block = chat.transcript:at(vim.fn.line('.'))
  local on_output = vim.startswith(vim.api.nvim_get_current_line(), '\t')
  local of_tool = not on_output and vim.tbl_get(block, 'item', 'tool', 'sessionId')
  return of_tool or vim.tbl_get(block, 'item', 'notice', 'sessionId')
end

---@param chat agentls.Chat
---@return agentls.Location?
function M.at_cursor(chat)
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local block, index = chat.transcript:at(row)
  local text = block.lines[index]
  if not text then
    return nil
  end
  local of_tool = vim.tbl_get(block, 'item', 'tool', 'locations', 1)
  local is_heading = not vim.startswith(text, '\t')
  return in_diff(block, index) or is_heading and of_tool or in_text(chat.state.session.cwd, text, column + 1) or of_tool
end

return M
