-- What the keys of a board do to the task under the cursor. None of them allows anything.
local config = require('agentls.config')
local connection = require('agentls.connection')
local notify = require('agentls.notify')
local pane = require('agentls.pane')

---@alias agentls.TaskAction fun(task: agentls.Task, board: agentls.Board)

local M = {}

--- Attaches to a task's session, without showing it.
---@param task agentls.Task
---@return agentls.Chat
local function chat_of(task)
  return pane.open({ cwd = task.session.cwd, id = task.session.id, exact = true })
end

---@param action agentls.TaskAction
---@return agentls.TaskAction
local function of_session(action)
  return function(task, board)
    if task.session.external then
      return notify.info(('%s runs in a terminal of its own; <CR> goes there'):format(task.session.agent))
    end
    action(task, board)
  end
end

---@type agentls.TaskAction
local function open(task, board)
  board:close()
  if task.session.external then -- The server has its terminal shown.
    return require('agentls.prompt').send(pane.chat(), '/sessions ' .. task.session.id, {})
  end
  pane.switch({ cwd = task.session.origin or task.session.cwd, id = task.session.id })
  pane.attend()
end

local answer = of_session(function(task)
  if not task.approval then
    return notify.info(task.state == 'waiting' and '<CR> shows its request' or 'this task waits for no answer')
  end
  require('agentls.tasks.card').open(chat_of(task), task.approval.id)
end)

local diff = of_session(function(task)
  require('agentls.changes').show(chat_of(task), { kind = task.session.origin and 'worktree' or 'session' })
end)

---@param method agentls.Request
---@param task agentls.Task
---@param done? fun(result: agentls.TaskResult)
local function ask(method, task, done)
  ---@param result agentls.TaskResult
  connection.request(method, { sessionId = task.session.id }, function(result, failure)
    if failure then
      return notify.failure(failure)
    end
    notify.info(result.text)
    if done then
      done(result)
    end
  end)
end

---@type agentls.TaskAction
local function stop(task)
  if not task.canStop and task.state ~= 'failed' then -- Stopping a failed one takes it off the list.
    return notify.info('this task has nothing to stop')
  end
  ask('tasks/stop', task)
end

--- Shows what a task asks now, unless the cursor has left its row.
---@param id string
---@param board agentls.Board
local function show_question(id, board)
  board.source.fetch(function(tasks)
    local row = board:has_cursor() and vim.fn.mode() == 'n' and board:row()
    for _, task in ipairs(row and row.task.session.id == id and tasks or {}) do
      if task.session.id == id and task.approval then
        answer(task, board)
      end
    end
  end)
end

--- Landing may end in a question: about a conflict, or about the other attempts.
---@type agentls.TaskAction
local function land(task, board)
  if not task.canLand then
    return notify.info('this task has nothing to land now')
  end
  ask('tasks/land', task, function(result)
    if not board:is_open() then
      return
    elseif not result.asks then
      board:mark_landed(task.session.id)
    end
    show_question(task.session.id, board)
  end)
end

--- Returns what a key runs: an action on the task under the cursor.
---@param board agentls.Board
---@param action agentls.TaskAction
---@return function
function M.on_row(board, action)
  return function()
    local row = board:row()
    if not row then
      notify.info('the cursor is on no task')
    elseif row.gone and action ~= open then
      notify.info('this task has ended')
    else
      action(row.task, board)
    end
  end
end

--- Names the keys of every board, and some more.
---@param ... string
---@return string
function M.hints(...)
  return '<CR> open · ' .. config.hints('answer', 'diff', 'land', 'stop', ...)
end

---@param board agentls.Board
function M.bind(board)
  vim.keymap.set('n', '<CR>', M.on_row(board, open), { buffer = board.buf, desc = 'agentls: open the session' })
  local actions = { answer = answer, allow = answer, deny = answer, diff = diff, stop = stop, land = land }
  for name, action in pairs(actions) do
    config.map(board.buf, 'n', name, M.on_row(board, action))
  end
  config.map(board.buf, 'n', 'close', function()
    board:close()
  end)
end

return M
