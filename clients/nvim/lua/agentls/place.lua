-- Finds the place in a file that a line of the transcript points to.
local windows = require('agentls.windows')

local M = {}

---@param block agentls.Block
---@param index integer
---@return agentls.Location?
local function in_diff(block, index)
  local diffs = vim.tbl_get(block, 'item', 'tool', 'diffs')
  local line, below = nil, 0
  for i = index, diffs and 1 or index + 1, -1 do
    local text = block.lines[i]
    local path, start = text:match('^\t%+%+%+ (.*)'), text:match('^\t@@ %S+ %+(%d+)')
    if path and #diffs > 1 then
      return { path = path, line = line }
    elseif start then
      line = line or tonumber(start) + below
    elseif i < index and text:find('^\t[ +]') then
      below = below + 1
    end
  end
  return line and { path = diffs[1].path, line = line }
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
  if of_tool and not vim.startswith(text, '\t') then
    return of_tool
  end
  return in_diff(block, index) or in_text(chat.state.session.cwd, text, column + 1) or of_tool
end

return M
