-- Neovim's own apply_text_edits adds or drops a line when an edit reaches the end of the
-- file, and does not know that in LSP a lone CR ends a line.
local api = vim.api

local function end_undo_step()
  vim.cmd('let &l:undolevels = &l:undolevels')
end

--- Returns the row and the column at which each of LSP's lines starts.
---@param ended boolean Whether the last line has an ending.
---@return [integer, integer][]
local function line_starts(ended)
  local lines = api.nvim_buf_get_lines(0, 0, -1, true)
  local starts = {}
  for row, line in ipairs(lines) do
    starts[#starts + 1] = { row - 1, 0 }
    for column in line:gmatch('()\r') do
      local is_crlf = column == #line and (row < #lines or ended) and vim.bo.fileformat == 'unix'
      starts[#starts + 1] = not is_crlf and { row - 1, column } or nil
    end
  end
  return starts
end

--- Changes the current buffer, as one undo step.
---@param edits lsp.TextEdit[] In order, with columns in bytes.
return function(edits)
  end_undo_step()
  local starts = line_starts(vim.bo.endofline)
  local ending = ({ unix = '\n', dos = '\r?\n', mac = '[\r\n]' })[vim.bo.fileformat]
  local reaches_end = edits[#edits].range['end'].line >= #starts - (vim.bo.endofline and 0 or 1)
  if reaches_end and vim.bo.endofline then
    api.nvim_buf_set_lines(0, -1, -1, true, { '' })
    starts = line_starts(false)
  end
  for i = #edits, 1, -1 do
    local from, to = edits[i].range.start, edits[i].range['end']
    local first, last = starts[from.line + 1], starts[to.line + 1]
    local lines = vim.split(edits[i].newText, ending)
    api.nvim_buf_set_text(0, first[1], first[2] + from.character, last[1], last[2] + to.character, lines)
  end
  if reaches_end then
    vim.bo.endofline = api.nvim_buf_line_count(0) > 1 and vim.fn.getline('$') == ''
    if vim.bo.endofline then
      api.nvim_buf_set_lines(0, -2, -1, true, {})
    end
  end
  end_undo_step()
end
