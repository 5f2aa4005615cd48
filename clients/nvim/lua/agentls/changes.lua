-- The changes of a scope in diff mode, with their comments, and the way to revert the session's.
local Diff = require('agentls.diff')
local api = vim.api
local comments = require('agentls.comments')
local config = require('agentls.config')
local draw = require('agentls.comments.draw')
local notify = require('agentls.notify')
local pick = require('agentls.pick')

local M = {}

--- Asks first where a change may not be the session's.
---@param file agentls.FileChange
---@param revert function
local function confirm(file, revert)
  if not file.uncertain then
    return revert()
  end
  local effect = file.diff.created and 'Delete it' or 'Revert it'
  local choices =
    { { label = 'Keep it' }, { label = effect, detail = '/redo or /recover brings it back', run = revert } }
  pick(file.diff.path .. ' may be your own change', choices, function(choice)
    if choice.run then
      choice.run()
    end
  end)
end

---@param scope agentls.Scope
---@return string
local function describe(scope)
  local names = { turn = 'last turn', branch = ('since %s'):format(scope.branch) }
  return names[scope.kind] or scope.kind
end

---@param view agentls.DiffView
---@param whole boolean
local function revert(view, whole)
  local chat, place = view.chat, view:place()
  confirm(view:file(), function()
    chat:call('session/revert', { path = place.path, line = not whole and place.line or nil }, function()
      M.show(chat, { kind = 'session' }, place.path)
    end)
  end)
end

--- Returns the selected lines, and leaves Visual mode.
---@return agentls.Invocation
local function selection()
  if vim.fn.mode() == 'n' then
    return {}
  end
  local range = { vim.fn.line('v'), vim.fn.line('.') }
  table.sort(range)
  vim.cmd('normal! \27')
  return { range = range }
end

---@param view agentls.DiffView
---@param scope agentls.Scope
---@param buf integer
local function map_keys(view, scope, buf)
  local function map(modes, action, run, ...)
    local arguments = { ... }
    config.map(buf, modes, action, function()
      run(unpack(arguments))
    end)
  end
  map({ 'n', 'x' }, 'comment', function()
    comments.add(selection())
  end)
  for _, verb in ipairs({ 'keep', 'drop' }) do
    map({ 'n', 'x' }, verb, function()
      comments.decide(verb, selection())
    end)
    map('n', verb .. '_all', comments.decide, verb, { text = 'all' })
  end
  map('n', 'edit_comment', comments.edit)
  map('n', 'send_comments', comments.send, view.chat)
  map('n', 'send_comments_to', comments.send_to, view.chat)
  map('n', 'comments', function()
    view:close()
    comments.list(view.chat)
  end)
  if scope.kind == 'session' then -- In any other, the hunk at the cursor need not be the one that would go.
    map('n', 'revert', revert, view, false)
    map('n', 'revert_file', revert, view, true)
  end
end

--- Returns what differs once the session may have changed files: its status, and how many calls that write have ended.
---@param state agentls.Snapshot
---@return string
local function progress(state)
  local ended = 0
  for _, item in ipairs(state.items) do
    local writes = item.tool and (item.tool.kind == 'edit' or item.tool.kind == 'command')
    if writes and item.status ~= 'pending' and item.status ~= 'running' then
      ended = ended + 1
    end
  end
  return state.session.status .. ended
end

--- Has a view show what a turn, the person or another program changes while it is open.
---@param view agentls.DiffView
---@param scope agentls.Scope
---@return function stop
local function keep_current(view, scope)
  local chat = view.chat
  local function refresh()
    chat:request('session/changes', { scope = scope }, function(result)
      if result and view:is_open() then
        view:update(result.files)
        draw.view(view)
      end
    end)
  end
  local seen = progress(chat.state)
  local release = chat:hold(function()
    local now = progress(chat.state)
    if now ~= seen then
      seen = now
      refresh()
    end
  end)
  api.nvim_create_autocmd({ 'TabEnter', 'FocusGained', 'ShellCmdPost', 'TermLeave' }, {
    callback = function()
      if view:is_open() and api.nvim_get_current_tabpage() == view.tab then
        refresh()
      end
      return not view:is_open()
    end,
  })
  return release
end

---@param chat agentls.Chat
---@param scope agentls.Scope
---@param files agentls.FileChange[]
---@param path? string
local function open(chat, scope, files, path)
  local view, release
  local reverts = scope.kind == 'session' and { 'revert', 'revert_file' } or {}
  local hints = config.hints('comment', 'send_comments', unpack(reverts))
  view = Diff.open(chat, files, {
    label = describe(scope),
    hints = hints:gsub('send comments', 'send') .. ' · gf edit',
    first = path,
    on_show = function(shown)
      for _, buf in ipairs(shown.bufs) do
        map_keys(shown, scope, buf)
      end
      draw.view(shown)
    end,
    on_close = function()
      draw.views[view] = nil
      release()
    end,
  })
  draw.views[view], release = scope, keep_current(view, scope)
end

---@param chat agentls.Chat
---@param scope? agentls.Scope By default the session's, or its worktree's.
---@param path? string The file to start on.
function M.show(chat, scope, path)
  scope = scope or { kind = chat.state.session.origin and 'worktree' or 'session' }
  local release = chat:hold()
  vim.cmd.stopinsert() -- In Insert mode Neovim would fold only one side.
  chat:request('session/changes', { scope = scope }, function(result, failure)
    for view in pairs(result and draw.views or {}) do
      if view.chat == chat then -- It would pass for the scope that was asked for.
        view:close()
      end
    end
    if failure then
      notify.failure(failure)
    elseif #result.files > 0 then
      open(chat, scope, result.files, path)
    end
    if result and result.remark then -- It tells what is left out, or why there is nothing.
      notify.info(result.remark)
    end
    release()
  end)
end

return M
