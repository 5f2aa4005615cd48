-- Reads a terminal's commands from its shell's marks, and their output from its buffer.
local api = vim.api

-- Neovim draws into the buffer some time after it announces a mark.
local DRAW_MS = 50
local MAX_OUTPUT_LINES = 1000

local namespace = api.nvim_create_namespace('agentls.marks')

--- A command's start or end.
---@class agentls.Mark
---@field sequence string
---@field cursor [integer, integer]
---@field aid? string Tells this shell's marks from those of a shell within it.
---@field seq? string Pairs a start with its end: once output scrolls, Neovim may announce marks out of order.

---@class agentls.Running
---@field command string
---@field aid? string
---@field seq? string
---@field start integer An extmark, since rows shift once the scrollback is full.

---@class agentls.Marks
---@field buf integer
---@field cwd string
---@field running? agentls.Running
---@field integrated? boolean Whether the shell has marked a prompt.
---@field private early_start? agentls.Mark Came before the end of the running command.
---@field private last_end? agentls.Mark May have come before its start.
---@field private widths table<integer, true?> Those at which lines may have been wrapped.
---@field private report fun(method: agentls.Notification, params: table)
local Marks = {}
Marks.__index = Marks

---@param buf integer
---@param cwd string
---@param report fun(method: agentls.Notification, params: table)
---@return agentls.Marks
function Marks.new(buf, cwd, report)
  return setmetatable({ buf = buf, cwd = cwd, report = report, widths = {} }, Marks)
end

---@private
function Marks:note_widths()
  for _, win in ipairs(vim.fn.win_findbuf(self.buf)) do
    local info = vim.fn.getwininfo(win)[1]
    self.widths[info.width - info.textoff] = true
  end
end

--- Returns rows with their wrapped lines joined, so that paths and secrets are whole.
---@param first integer From 0.
---@param last integer Not included.
---@return string
function Marks:text(first, last)
  self:note_widths()
  local rows = api.nvim_buf_get_lines(self.buf, math.max(first, last - MAX_OUTPUT_LINES, 0), last, false)
  for i, row in ipairs(rows) do
    rows[i] = self.widths[api.nvim_strwidth(row)] and row or row .. '\n'
  end
  return vim.trim(table.concat(rows))
end

--- Runs a function once the buffer is drawn. Equal delays keep the calls in order.
---@private
---@param run function
function Marks:later(run)
  vim.defer_fn(function()
    if api.nvim_buf_is_loaded(self.buf) then
      run()
    end
  end, DRAW_MS)
end

--- Returns the row at which a command's output starts, given its mark's. Once the scrollback is full,
--- Neovim 0.11 does not move a mark with the rows that scrolled before it was announced.
---@private
---@param command string
---@param row integer From 0.
---@return integer
function Marks:first_row(command, row)
  if vim.fn.has('nvim-0.12') == 1 or api.nvim_buf_line_count(self.buf) <= vim.bo[self.buf].scrollback then
    return row
  end
  local ending = vim.pesc(vim.trim(command):match('[^\n]*$'))
  for below = row, math.max(row - MAX_OUTPUT_LINES, 1), -1 do
    -- The command line may have wrapped, or have a prompt at its right.
    local line = self:text(below - 2 - math.floor(#command / 20), below):match('[^\n]*$')
    if line:find(ending .. '$') or line:find(ending .. '   ') then
      return below
    end
  end
  return 0
end

---@private
---@param mark agentls.Mark
function Marks:started(mark)
  local command = vim.uri_decode(mark.sequence:match(';cmdline_url=([^;]*)') or '')
  local row = math.min(math.max(mark.cursor[1], 1), api.nvim_buf_line_count(self.buf))
  local start = api.nvim_buf_set_extmark(self.buf, namespace, row - 1, 0, { right_gravity = false })
  self.running = { command = command, aid = mark.aid, seq = mark.seq, start = start }
  self:later(function()
    self.report('terminal/commandStarted', { command = command })
  end)
  local ended = self.last_end
  if ended and ended.aid == mark.aid and ended.seq == mark.seq then
    self:finished(ended)
  end
end

---@private
---@param mark agentls.Mark
function Marks:finished(mark)
  local running = assert(self.running)
  local following = self.early_start
  local cwd = self.cwd
  local code, cursor = tonumber(mark.sequence:match('^\27%]133;D;(%-?%d+)')) or 0, mark.cursor
  self.running, self.early_start = nil, nil
  self:later(function()
    local first = api.nvim_buf_get_extmark_by_id(self.buf, namespace, running.start, {})[1]
    local last = math.max(cursor[1] - (cursor[2] == 0 and 1 or 0), 0)
    api.nvim_buf_del_extmark(self.buf, namespace, running.start)
    first = first <= last and self:first_row(running.command, first) or 0 -- The screen may have been cleared.
    local output = self:text(first, last)
    self.report('terminal/commandFinished', { command = running.command, exitCode = code, output = output, cwd = cwd })
  end)
  if following then
    self:started(following)
  end
end

---@param request { sequence: string, cursor: [integer, integer] } The data of TermRequest.
function Marks:take(request)
  local sequence = request.sequence
  local running = self.running
  local folder, kind = sequence:match('^\27%]7;file://[^/]*(/.*)'), sequence:match('^\27%]133;(%u)')
  local aid, seq = sequence:match(';aid=([^;]*)'), sequence:match(';seq=(%d+)')
  local mark = { sequence = sequence, cursor = request.cursor, aid = aid, seq = seq }
  self:note_widths()
  if folder then
    self.cwd = vim.uri_to_fname('file://' .. folder)
  elseif kind == 'A' then
    self.integrated = true
  elseif kind == 'C' and not (running and running.aid) then -- fish 4 sends marks of its own ahead of ours.
    self:started(mark)
  elseif kind == 'C' and running and running.aid == aid and running.seq ~= seq then -- Pasted lines share one end.
    self.early_start = mark
  elseif kind == 'D' then
    self.last_end = seq and mark or self.last_end
    if running and running.aid == aid then
      self:finished(mark)
    end
  end
end

return Marks
