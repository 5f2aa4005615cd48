-- The view of the attempts at one prompt.
local Board = require('agentls.tasks.board')
local actions = require('agentls.tasks.actions')
local config = require('agentls.config')
local notify = require('agentls.notify')
local render = require('agentls.render')
local rows = require('agentls.tasks.rows')

local M = {}

local checks = {
  running = { '● running', 'Active' },
  passed = { '✓ passed', 'Done' },
  failed = { '✗ failed', 'Failed' },
}

---@type agentls.Column[]
local columns = {
  {
    heading = 'attempt',
    share = 0.3,
    cell = function(task)
      return task.attempt.name
    end,
  },
  rows.columns.state,
  {
    heading = 'check',
    cell = function(task)
      local cell = checks[task.attempt.check] or {}
      return cell[1], cell[2]
    end,
  },
  rows.columns.lines,
  {
    heading = 'time',
    cell = function(task)
      local seconds = task.attempt.seconds and math.ceil(task.attempt.seconds)
      return seconds and (seconds < 60 and seconds .. 's' or ('%dm %02ds'):format(seconds / 60, seconds % 60))
    end,
  },
  rows.columns.cost,
  {
    heading = 'remarks',
    cell = function(task)
      local remarks = { task.session.noSandbox and 'no sandbox' }
      remarks[#remarks + 1] = task.attempt.denied and ('%d denied'):format(task.attempt.denied)
      return table.concat(remarks, ', '), 'Warning'
    end,
  },
  rows.columns.doing,
}

---@type agentls.TaskAction
local function show_output(task)
  local attempt = assert(task.attempt)
  if not attempt.output then
    return notify.info(attempt.check and 'the check has printed nothing' or 'no check has run in this attempt')
  end
  local lines = render.split(vim.trim(attempt.output))
  local float = require('agentls.float').open()
  float:name('Check of ' .. attempt.name)
  float:set(lines)
  vim.api.nvim_win_set_cursor(float.win, { #lines, 0 })
end

---@param chat agentls.Chat
---@return agentls.Board
function M.open(chat)
  local listed ---@type agentls.AttemptsResult?
  local board = Board.open({
    name = 'attempts',
    columns = columns,
    empty = 'This session has no attempts. /try AGENT,AGENT PROMPT starts some.',
    hints = actions.hints('output', 'close'),
    on_close = chat:hold(),
    bar = function()
      local check = listed and listed.check and (' (check: %s)'):format(listed.check) or ''
      return ('Attempts%s%s'):format(check, listed and listed.prompt ~= '' and ': ' .. listed.prompt or '')
    end,
    fetch = function(done)
      chat:request('attempts/list', {}, function(result, failure)
        listed = result or listed
        done(result and result.attempts, failure)
      end)
    end,
  })
  actions.bind(board)
  config.map(board.buf, 'n', 'output', actions.on_row(board, show_output))
  return board
end

return M
