local M = {}

local HANDSHAKE_WAIT_MS = 10000

---@param session agentls.Session
local function check_session(session)
  for _, warning in ipairs(session.warnings or {}) do
    vim.health.warn(warning.message)
  end
  if not session.warnings then
    vim.health.ok(
      ('a new session here uses the agent %s, the model %s and the mode %s'):format(
        session.agent,
        session.model,
        session.mode
      )
    )
  end
end

function M.check()
  vim.health.start('agentls')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('the plugin needs Neovim 0.11 or later')
  end
  local connection = require('agentls.connection')
  local snapshot, failure
  connection.request('session/new', { cwd = vim.fn.getcwd() }, function(...)
    snapshot, failure = ...
    if snapshot then
      connection.request('session/detach', { sessionId = snapshot.session.id }, function() end)
    end
  end)
  vim.wait(HANDSHAKE_WAIT_MS, function()
    return (snapshot or failure) ~= nil
  end, 10)
  if not snapshot or not connection.client then
    return vim.health.error(
      failure and failure.message or 'the server does not answer',
      'Run `agentls doctor` in a shell.'
    )
  end
  local program = vim.fn.exepath(require('agentls.config').options.cmd[1])
  vim.health.ok(('%s serves agentls %s'):format(program, vim.tbl_get(connection.client, 'server_info', 'version')))
  check_session(snapshot.session)
end

return M
