-- Turns items into lines. syntax/agentls.vim colours them by how they start.
local reducer = require('agentls.reducer')
local tables = require('agentls.tables')

---@class agentls.Rendered
---@field lines string[]
---@field fold? 'open'|'closed'
---@field fitted? boolean The lines depend on the width.

local M = {}

-- How much of a running command's output, or of running thought, is shown.
local LIVE_LINES, LIVE_BYTES = 5, 1000
-- A longer diff or failure starts folded.
local MAX_UNFOLDED_LINES = 40

local marks = { pending = '○', running = '●', done = '✓', failed = '✗', cancelled = '⊘' }

---@param text string
---@return string[]
function M.split(text)
  return vim.split(text:gsub('\r\n', '\n'), '\n', { plain = true })
end

---@param text string
---@return string
function M.one_line(text)
  return (text:gsub('%c+', ' '))
end

--- Puts a command on one line. Its line breaks show, since without them it would read as another.
---@param command string
---@return string
function M.command_line(command)
  return M.one_line((vim.trim(command):gsub('\r?\n', ' ↵ ')))
end

--- Returns as much of a line's start as fits in some columns.
---@param line string
---@param width integer
---@return string
function M.head(line, width)
  local head = vim.fn.strcharpart(line:sub(1, 16 * width), 0, width, true)
  while vim.fn.strwidth(head) > width do
    head = vim.fn.slice(head, 0, -1)
  end
  return head
end

--- Returns a text as one line of at most some columns.
---@param text string
---@param width integer
---@return string
function M.fit(text, width)
  local line = M.one_line(text)
  return M.head(line, width) == line and line or M.head(line, math.max(width - 1, 0)) .. '…'
end

---@param lines string[]
---@param text string
---@param first string What the first line starts with.
---@param rest? string What the others start with.
---@return string[] lines
local function add(lines, text, first, rest)
  for i, line in ipairs(vim.split(text, '\r?\n', { trimempty = true })) do
    lines[#lines + 1] = (i > 1 and rest or first) .. line
  end
  return lines
end

---@param text string
---@return string
local function live_tail(text)
  local start = math.max(#text - LIVE_BYTES, 0) + 1
  local lines = vim.split(text:sub(text:find('[^\128-\191]', start) or start), '\n', { plain = true, trimempty = true })
  return table.concat(lines, '\n', math.max(#lines - LIVE_LINES, 0) + 1)
end

---@param attachment agentls.Attachment
---@return string
function M.attachment(attachment)
  local label = attachment.path and vim.fn.fnamemodify(attachment.path, ':~:.') or attachment.kind
  if attachment.startLine then
    label = ('%s:%d-%d'):format(label, attachment.startLine, attachment.endLine or attachment.startLine)
  end
  return M.one_line(label)
end

--- Adds a patch with line numbers: those of the old file for removed lines, and of the new one for the others.
---@param lines string[]
---@param patch string
local function add_patch(lines, patch)
  local before, after, digits = 0, 0, 1
  for first, count in ('\n' .. patch):gmatch('\n@@ %S+ %+(%d+),?(%d*)') do
    digits = math.max(digits, #tostring(first + (tonumber(count) or 1) - 1))
  end
  for _, line in ipairs(vim.split(patch, '\r?\n', { trimempty = true })) do
    local sign, number = line:sub(1, 1), nil
    local old, new = line:match('^@@ %-(%d+)%S* %+(%d+)')
    if old then
      before, after = tonumber(old) or 0, tonumber(new) or 0
    elseif sign == '-' or sign == '+' or sign == ' ' then
      number = sign == '-' and before or after
      before = before + (sign == '+' and 0 or 1)
      after = after + (sign == '-' and 0 or 1)
    end
    lines[#lines + 1] = number and ('\t%' .. digits .. 'd %s'):format(number, line) or '\t' .. line
  end
end

---@param diffs agentls.Diff[]
---@param named? boolean Each diff is headed by its path.
---@return string[]
function M.diffs(diffs, named)
  local lines = {}
  for _, diff in ipairs(diffs) do
    local name = M.one_line(diff.path) .. (diff.created and ' (new)' or diff.deleted and ' (deleted)' or '')
    lines[#lines + 1] = named and ('± %s +%d -%d'):format(name, diff.added, diff.removed) or nil
    lines[#lines + 1] = diff.remark and '⚠ ' .. M.one_line(diff.remark)
    add_patch(lines, diff.patch)
  end
  return lines
end

--- Returns a table's rows as lines, with their cells aligned.
---@param rows agentls.TableRow[]
---@return string[]
local function aligned(rows)
  local widths = {}
  for _, row in ipairs(rows) do
    for i, cell in ipairs(row.cells) do
      widths[i] = math.max(widths[i] or 0, vim.fn.strwidth(M.one_line(cell)))
    end
  end
  return vim.tbl_map(function(row)
    local line = ''
    for i, cell in ipairs(vim.tbl_map(M.one_line, row.cells)) do
      line = line .. cell .. (' '):rep(i < #row.cells and widths[i] + 2 - vim.fn.strwidth(cell) or 0)
    end
    return line
  end, rows)
end

--- Returns the fence that a reply leaves open, which would turn all after it into code.
---@param lines string[]
---@return string? open
---@return table<integer, true?> fenced The lines that are code.
local function open_fence(lines)
  local open, fenced = nil, {}
  for i, line in ipairs(lines) do
    fenced[i] = open and true
    local fence, info = line:match('^ *(```+)([^`]*)$')
    if fence and not open then
      open = fence
    elseif fence and #fence >= #open and not info:find('%S') then
      open = nil
    end
  end
  return open, fenced
end

---@type table<agentls.ItemKind, fun(item: agentls.Item, width: integer): agentls.Rendered>
local kinds = {}

function kinds.user(item)
  local lines = add({}, item.text, '❯ ')
  for _, attachment in ipairs(item.attachments or {}) do
    lines[#lines + 1] = '\t+ ' .. M.attachment(attachment)
  end
  return { lines = lines }
end

function kinds.assistant(item, width)
  local lines = M.split(item.text)
  if reducer.open(item) then
    return { lines = lines }
  end
  while lines[#lines] == '' do
    lines[#lines] = nil
  end
  local open, fenced = open_fence(lines)
  lines[#lines + 1] = open
  local laid_out, fitted = tables.fit(lines, fenced, width)
  return { lines = laid_out, fitted = fitted }
end

--- A margin sets it apart, and keeps its markdown from reaching the turn that streams around it.
function kinds.aside(item)
  local lines = add(add({}, item.question or '', '┃ btw: ', '┃ '), item.text, '┃ ')
  local ending = ({ running = '…', pending = '…', failed = '✗ failed', cancelled = '⊘ cancelled' })[item.status]
  lines[#lines + 1] = ending and '┃ ' .. ending
  return { lines = lines }
end

function kinds.reasoning(item)
  if reducer.open(item) then
    return { lines = add({ '∴ Thinking…' }, live_tail(item.text), '\t') }
  end
  return { lines = add({ '∴ Thought' }, item.text, '\t'), fold = 'closed' }
end

function kinds.tool(item)
  local tool = item.tool or { name = 'tool', title = '' }
  local name = tool.outside and 'Outside the sandbox:' or tool.label or tool.name
  local heading = vim.trim(('%s %s %s'):format(marks[item.status] or '○', name, M.command_line(tool.title)))
  local names_session = tool.sessionId and vim.endswith(tool.summary or '', tool.sessionId)
  local summary = names_session and 'gf opens it' or tool.summary
  local lines = { M.one_line(summary and heading .. ' · ' .. summary or heading) }
  if reducer.open(item) then
    return { lines = add(lines, live_tail(item.text), '\t') }
  end
  for _, found in ipairs(tool.errors or {}) do
    local mark = found.uncertain and '⚠' or '‼'
    lines[#lines + 1] = M.one_line(('%s %s:%d: %s'):format(mark, found.path, found.line, found.message))
  end
  local diffs = item.status == 'done' and tool.diffs
  if diffs then
    vim.list_extend(lines, M.diffs(diffs, #diffs > 1))
  else
    add(lines, item.text, '\t')
  end
  local own_command = not item.turnId
  local own_answer = tool.kind == 'question'
  local unfolded = own_command or own_answer or (diffs or item.status == 'failed') and #lines <= MAX_UNFOLDED_LINES
  return { lines = lines, fold = unfolded and 'open' or 'closed' }
end

function kinds.plan(item)
  local lines = { '≡ Plan' }
  for _, step in ipairs(item.plan or {}) do
    lines[#lines + 1] = ('  %s %s'):format(marks[step.status] or '○', M.one_line(step.text))
  end
  return { lines = lines }
end

function kinds.notice(item)
  if item.status == 'failed' then
    return { lines = add({}, item.text, '‼ ') }
  end
  local notice = item.notice or { text = item.text }
  local lines = M.diffs(notice.diffs or {}, true)
  add(lines, table.concat(aligned(notice.rows or {}), '\n'), '· ', '\t')
  return { lines = add(lines, notice.text or '', '· ', '\t') }
end

--- An item of an unknown kind has no lines.
---@param item agentls.Item
---@param width integer
---@return agentls.Rendered
function M.item(item, width)
  local render = kinds[item.kind]
  return render and render(item, width) or { lines = {} }
end

return M
