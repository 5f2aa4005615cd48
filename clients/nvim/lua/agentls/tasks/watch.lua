-- Hears of the tasks in every folder, and tells the server whether anybody is looking.
local api = vim.api
local connection = require('agentls.connection')
local notify = require('agentls.notify')

local M = {}

---@type string[]
local waiting = {}
local away = false
--- What each open view runs when its rows may have changed.
---@type table<function, true?>
local views = {}

---@param summary agentls.TaskSummary
function M.changed(summary)
  if not vim.deep_equal(waiting, summary.waiting) then
    waiting = summary.waiting
    vim.cmd('redrawstatus!')
    api.nvim_exec_autocmds('User', { pattern = 'AgentlsTasks', modeline = false, data = summary })
  end
  for refresh in pairs(views) do
    refresh()
  end
end

--- Tells the server what to send. Each new connection needs it again.
function M.renew()
  if connection.client then
    connection.request('tasks/watch', { rows = next(views) ~= nil, away = away }, function(summary)
      if summary then
        M.changed(summary)
      end
    end)
  end
end

--- Runs a function whenever a task may have changed.
---@param refresh function
---@return function stop
function M.follow(refresh)
  views[refresh] = true
  M.renew()
  return function()
    views[refresh] = nil
    M.renew()
  end
end

--- Says how many sessions wait for an answer, apart from one.
---@param own? string
---@return string?
function M.elsewhere(own)
  local count = #waiting - (vim.list_contains(waiting, own) and 1 or 0)
  return count > 0 and connection.client and ('%d waiting elsewhere'):format(count) or nil
end

--- The pane tells of its own session's approvals, with the command that answers them.
---@param event agentls.TaskEvent
function M.event(event)
  local chat = package.loaded['agentls.pane'] and require('agentls.pane').peek()
  local asks = event.kind == 'waiting'
  if not (chat and chat.id == event.sessionId and (asks or chat:in_sight())) then
    notify.info((asks and ':Agentls tasks · ' or '') .. event.text)
  end
end

api.nvim_create_autocmd({ 'FocusLost', 'FocusGained', 'VimSuspend', 'VimResume' }, {
  group = api.nvim_create_augroup('agentls.tasks', {}),
  desc = 'Have notify.command tell of tasks while the person is away',
  callback = function(event)
    away = event.event == 'FocusLost' or event.event == 'VimSuspend'
    M.renew()
  end,
})

return M
