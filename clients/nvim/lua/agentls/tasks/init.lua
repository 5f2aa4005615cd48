-- The view of all that runs, waits or has work to land.
local Board = require('agentls.tasks.board')
local actions = require('agentls.tasks.actions')
local connection = require('agentls.connection')
local rows = require('agentls.tasks.rows')

local M = {}

---@type agentls.Column[]
local columns = {
  rows.columns.state,
  {
    heading = 'title',
    share = 0.25,
    cell = function(task)
      return task.session.title ~= '' and task.session.title or 'New session'
    end,
  },
  {
    heading = 'folder',
    share = 0.15,
    cell = function(task)
      return vim.fs.basename(task.session.project or task.session.origin or task.session.cwd), 'Muted'
    end,
  },
  {
    heading = 'agent',
    share = 0.12,
    cell = function(task)
      return (task.session.agent:gsub('^custom:', '')), 'Muted'
    end,
  },
  rows.columns.lines,
  rows.columns.cost,
  {
    heading = 'ports',
    share = 0.15,
    cell = function(task)
      local ports = vim.tbl_map(function(port)
        return ':' .. port['local']
      end, task.session.ports or {})
      return table.concat(ports, ' '), 'Code'
    end,
  },
  rows.columns.doing,
}

---@return agentls.Board
function M.open()
  local board = Board.open({
    name = 'tasks',
    columns = columns,
    empty = 'Nothing runs, waits or has work to land. &PROMPT starts a task.',
    hints = actions.hints('close'),
    bar = function()
      return 'Tasks'
    end,
    fetch = function(done)
      connection.request('tasks/list', vim.empty_dict(), function(result, failure)
        done(result and result.tasks, failure)
      end)
    end,
  })
  actions.bind(board)
  return board
end

return M
