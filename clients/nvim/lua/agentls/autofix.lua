-- Shows a failed command: beside its terminal's prompt, with the fix key, and in the quickfix list.
local api = vim.api
local config = require('agentls.config')

local M = {}

local namespace = api.nvim_create_namespace('agentls.autofix')
--- The failure that each terminal's buffer shows, and its quickfix list.
---@type table<integer, { failure: agentls.Failure, list: integer? }?>
local shown = {}

require('agentls.highlight').define()

--- Returns a session's failure, if it happened in this Neovim.
---@param chat agentls.Chat
---@return agentls.Failure?
function M.failure(chat)
  local failure = chat.state.session.failure
  local terminals = package.loaded['agentls.terminals']
  return failure and terminals and terminals.find(failure.terminalId) and failure or nil
end

--- The id of the list that holds findings. It is reused while it is the current one.
local list_id = -1

---@param failure agentls.Failure
---@return integer id
local function fill_quickfix(failure)
  local items = vim.tbl_map(function(finding)
    return { filename = finding.path, lnum = finding.line, col = finding.column, text = finding.message }
  end, failure.findings)
  local action = vim.fn.getqflist({ id = 0 }).id == list_id and 'r' or ' '
  vim.fn.setqflist({}, action, { title = 'agentls: ' .. failure.command:gsub('%c', ' '), items = items })
  list_id = vim.fn.getqflist({ id = 0 }).id
  return list_id
end

---@param buf integer
---@param failure agentls.Failure
local function light(buf, failure)
  local key = config.options.keys.fix
  local found = #(failure.findings or {})
  local text = ('✗ exit %d · %s to fix'):format(failure.exitCode, key or ':Agentls fix')
  local row = api.nvim_buf_call(buf, function()
    return math.max(vim.fn.prevnonblank(vim.fn.line('$')), 1)
  end)
  api.nvim_buf_set_extmark(buf, namespace, row - 1, 0, {
    virt_text = {
      { text, 'agentlsFailed' },
      { found > 0 and (' · %d in quickfix'):format(found) or '', 'agentlsMuted' },
    },
    virt_text_pos = 'right_align',
  })
  config.map(buf, { 'n', 't' }, 'fix', function()
    require('agentls.command').subcommands.fix({})
  end)
  shown[buf] = { failure = failure, list = found > 0 and fill_quickfix(failure) or nil }
end

--- Gives the key back to the shell, too.
---@param buf integer
local function put_out(buf)
  if shown[buf].list then
    vim.fn.setqflist({}, 'r', { id = shown[buf].list, items = {} })
  end
  shown[buf] = nil
  if api.nvim_buf_is_loaded(buf) then
    api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
    pcall(vim.keymap.del, { 'n', 't' }, config.options.keys.fix, { buffer = buf }) -- It may be switched off.
  end
end

--- Brings every terminal into step with its session.
function M.show()
  local failures = {}
  for buf, terminal in pairs(require('agentls.terminals').by_buffer) do
    local failure = terminal.chat and terminal.chat.state.session.failure
    failures[buf] = failure and failure.terminalId == terminal.id and failure or nil
  end
  for buf, old in pairs(shown) do
    if not vim.deep_equal(old.failure, failures[buf]) then
      put_out(buf)
    end
  end
  for buf, failure in pairs(failures) do
    if not shown[buf] then
      light(buf, failure)
    end
  end
end

return M
