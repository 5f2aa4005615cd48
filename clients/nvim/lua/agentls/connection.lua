-- The one LSP client, started on demand and again when the server goes away.
local config = require('agentls.config')
local editor = require('agentls.editor')
local notify = require('agentls.notify')
local unlogged = require('agentls.unlogged')

--- A problem from the server, or one of this side: "interrupted" when the server went
--- away and is being started again, "unavailable" when it has been given up.
---@class agentls.Fault
---@field reason agentls.Reason|'interrupted'|'unavailable'
---@field message string
---@field remedy? string

---@alias agentls.Method agentls.Request|'workspace/executeCommand'
---@alias agentls.Done fun(result: any, failure: agentls.Fault?)

---@class agentls.Call
---@field method agentls.Method
---@field params table
---@field done agentls.Done
---@field id? integer Set once it is sent.
---@field log_again? fun()

local M = {}

local PROTOCOL_VERSION = 1
-- The pause before a reconnection doubles each time: about 13 s in all.
local FIRST_RETRY_MS = 50
local MAX_RETRIES = 8
-- How long a connection must have lasted for the pauses to start over.
local STEADY_MS = 10000

--- The client, once its handshake has succeeded.
---@type vim.lsp.Client?
M.client = nil
--- Who hears of updates, and of the server's going away.
---@type { update: fun(update: agentls.Update), lost: fun(retrying: boolean) }?
M.listener = nil

--- The unanswered calls, oldest first.
---@type agentls.Call[]
local calls = {}
local starting = false
local retries = 0
local up_since = 0

---@param call agentls.Call
---@param result any
---@param failure agentls.Fault?
local function settle(call, result, failure)
  for i, unanswered in ipairs(calls) do
    if unanswered == call then
      table.remove(calls, i)
      if call.log_again then
        call.log_again()
      end
      return call.done(result, failure)
    end
  end
end

---@param client vim.lsp.Client
---@param call agentls.Call
local function send(client, call)
  call.log_again = unlogged.pause_for(call.method, call.params)
  -- A request that cannot be written is failed when the process's exit is seen.
  ---@diagnostic disable-next-line: param-type-mismatch
  local _, id = client:request(call.method, call.params, function(err, result)
    local data = err and type(err.data) == 'table' and err.data or {}
    settle(call, result, err and { reason = data.reason or 'failed', message = err.message, remedy = data.remedy })
  end)
  call.id = id or 0
end

---@param retrying boolean
local function report_loss(retrying)
  if M.listener then
    M.listener.lost(retrying)
  end
end

---@param fault string
local function give_up(fault)
  starting = false
  retries = 0
  notify.error(fault)
  report_loss(false)
  for _, call in ipairs(vim.list_slice(calls)) do
    settle(call, nil, { reason = 'unavailable', message = fault })
  end
end

---@param client vim.lsp.Client
local function on_init(client)
  if vim.tbl_get(client.server_capabilities, 'experimental', 'agentls', 'version') ~= PROTOCOL_VERSION then
    client:stop(true)
    local fault = 'the server does not speak version %d of the protocol; '
      .. "run `agentls install nvim` for the binary's own plugin"
    return give_up(fault:format(PROTOCOL_VERSION))
  end
  M.client = client
  starting = false
  up_since = vim.uv.now()
  editor.connect(client)
  for _, call in ipairs(calls) do
    send(client, call)
  end
  require('agentls.tasks.watch').renew()
end

---@type function
local launch

---@param code integer
local function on_exit(code)
  local was_up = M.client ~= nil
  if vim.v.exiting ~= vim.NIL or not was_up and not starting then
    return
  end
  M.client = nil
  if was_up and vim.uv.now() - up_since > STEADY_MS then
    retries = 0
  end
  if retries == MAX_RETRIES or retries == 0 and not was_up then
    local command = table.concat(config.options.cmd, ' ')
    return give_up(('`%s` exited with code %d; its output is in %s'):format(command, code, vim.lsp.log.get_filename()))
  end
  vim.defer_fn(launch, FIRST_RETRY_MS * 2 ^ retries)
  starting = true
  retries = retries + 1
  local cut_off = vim.tbl_filter(function(call)
    return call.id ~= nil
  end, calls)
  report_loss(true)
  for _, call in ipairs(cut_off) do
    settle(call, nil, { reason = 'interrupted', message = 'the server restarted; try again' })
  end
end

--- Hides the exit code from Neovim, whose message would interrupt typing at each restart.
---@param dispatchers vim.lsp.rpc.Dispatchers
---@return vim.lsp.rpc.PublicClient
local function spawn(dispatchers)
  local quiet = vim.tbl_extend('force', dispatchers, {
    on_exit = function(code)
      dispatchers.on_exit(0, 0)
      vim.schedule_wrap(on_exit)(code)
    end,
  })
  return vim.lsp.rpc.start(config.options.cmd, quiet)
end

--- The code actions that send a prompt, whose turn the pane is to show.
---@return table<string, fun(command: lsp.Command)>
local function action_commands()
  local commands = {}
  for _, name in ipairs({ 'fix', 'explain', 'tests', 'comment', 'send' }) do
    commands['agentls.action.' .. name] = function(command)
      require('agentls.command').code_action(command)
    end
  end
  return commands
end

--- A handler that throws would print its error, which is meant for the server.
---@param answer fun(params: any): any
---@return lsp.Handler
local function handler(answer)
  return function(_, params)
    local answered, result = pcall(answer, params)
    if answered then
      return result
    end
    return nil, vim.lsp.rpc.rpc_response_error(vim.lsp.protocol.ErrorCodes.InternalError, result)
  end
end

---@return table<string, lsp.Handler>
local function handlers()
  local all = vim.tbl_map(handler, editor.answers)
  for _, action in ipairs({ 'send', 'open', 'read', 'focus', 'close' }) do
    all['terminal/' .. action] = handler(function(params)
      vim.schedule(unlogged.pause_for('terminal/' .. action, params)) -- The answer is sent before that.
      return require('agentls.actions')[action](params) or vim.NIL
    end)
  end
  all['editor/filesChanged'] = function()
    editor.reload()
  end
  all['window/showMessage'] = function(_, params)
    notify.message(params.type, params.message)
  end
  all['textDocument/publishDiagnostics'] = editor.show_findings
  all['tasks/changed'] = function(_, summary)
    require('agentls.tasks.watch').changed(summary)
  end
  all['tasks/event'] = function(_, event)
    require('agentls.tasks.watch').event(event)
  end
  all['session/update'] = function(_, update)
    assert(M.listener).update(update)
  end
  return all
end

function launch()
  local cmd = config.options.cmd
  if vim.fn.executable(cmd[1]) == 0 then
    return give_up(('cannot find `%s`; put it on PATH, or set cmd (:help agentls-options)'):format(cmd[1]))
  elseif vim.fn.getcwd() == '' then
    return give_up('the current folder no longer exists; :cd to another')
  end
  local options = require('agentls.inline').extend({
    name = 'agentls',
    cmd = spawn,
    root_dir = vim.fn.getcwd(),
    -- Neovim's increments assume a final newline, and garble a file that has none.
    flags = { allow_incremental_sync = false },
    capabilities = {
      general = { positionEncodings = { 'utf-8' } },
      workspace = { workspaceEdit = { documentChanges = true } },
      experimental = { agentls = { version = PROTOCOL_VERSION, editor = true, terminals = true, views = true } },
    },
    handlers = handlers(),
    commands = action_commands(),
    on_init = on_init,
  })
  if not vim.lsp.start(options, { attach = false, silent = true }) then
    give_up(('cannot start `%s`; try it in a shell'):format(table.concat(cmd, ' ')))
  end
end

--- Starts the server, unless it runs or is about to.
function M.start()
  if not M.client and not starting then
    starting = true
    vim.schedule(launch) -- So that all the calls of one command share one failure.
  end
end

--- Makes a call once the server is up. Calls reach it in order, and done runs once.
---@param method agentls.Method
---@param params table
---@param done agentls.Done
---@return agentls.Call
function M.request(method, params, done)
  local call = { method = method, params = params, done = done }
  calls[#calls + 1] = call
  if M.client then
    send(M.client, call)
  else
    M.start()
  end
  return call
end

--- Sends a notification, or drops it while there is no server.
---@param method agentls.Notification
---@param params table
function M.notify(method, params)
  if M.client then
    local log_again = unlogged.pause_for(method, params)
    ---@diagnostic disable-next-line: param-type-mismatch
    M.client:notify(method, params)
    log_again()
  end
end

---@param call agentls.Call
function M.cancel(call)
  if M.client and call.id then
    M.client:cancel_request(call.id)
  end
  settle(call, nil, { reason = 'cancelled', message = 'cancelled' })
end

return M
