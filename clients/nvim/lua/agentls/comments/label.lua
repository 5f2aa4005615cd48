-- The words and the virtual lines that show a comment.
local render = require('agentls.render')

local M = {}

local MARGIN, MAX_WIDTH = '  ┃ ', 100
local severities = { 'error', 'warning', 'note', 'hint' }

--- Says whose a comment is, and what sets it apart.
---@param comment agentls.Comment
---@return string
function M.heading(comment)
  local parts = { render.one_line(comment.author or 'you') }
  parts[#parts + 1] = comment.author and (comment.proposed and (severities[comment.severity] or 'finding') or 'kept')
  parts[#parts + 1] = comment.removed and 'on removed lines'
    or comment.endLine > comment.line and ('%d lines'):format(comment.endLine - comment.line + 1)
    or nil
  parts[#parts + 1] = comment.outdated and 'outdated' or nil
  return table.concat(parts, ' · ')
end

--- Breaks text into lines, since virtual ones do not wrap.
---@param text string
---@param width integer
---@return string[]
local function wrap(text, width)
  local lines = {}
  for _, paragraph in ipairs(render.split(vim.trim(text))) do
    local rest = paragraph:gsub('\t', '  '):gsub('%c', ' ')
    repeat
      local line = render.head(rest, width)
      line = #line < #rest and line:match('^.*%S.* ') or line
      lines[#lines + 1], rest = line, rest:sub(#line + 1)
    until rest == ''
  end
  return lines
end

---@param comment agentls.Comment
---@param width integer The columns that a window has for text.
---@param hints string What keeps or drops a finding there.
---@param on_old? boolean It stands below the removed lines themselves, which then need no quoting.
---@return [string, string][][]
function M.virtual_lines(comment, width, hints, on_old)
  local group = comment.outdated and 'agentlsMuted' or comment.proposed and 'agentlsFinding' or 'agentlsComment'
  local room = math.max(math.min(width, MAX_WIDTH) - vim.fn.strwidth(MARGIN), 20)
  local heading = M.heading(comment)
  local lines = { { { MARGIN .. heading, group } } }
  if (comment.outdated or comment.removed) and not on_old and comment.quote:find('%S') then
    lines[2] = { { MARGIN, group }, { render.fit('> ' .. vim.trim(comment.quote), room), 'agentlsQuote' } }
  end
  for _, line in ipairs(wrap(comment.text, room)) do
    lines[#lines + 1] = { { MARGIN .. line, group } }
  end
  if comment.proposed and vim.fn.strwidth(heading .. '  ' .. hints) <= room then
    table.insert(lines[1], { '  ' .. hints, 'agentlsKeys' })
  elseif comment.proposed then
    lines[#lines + 1] = { { MARGIN, group }, { hints, 'agentlsKeys' } }
  end
  return lines
end

return M
