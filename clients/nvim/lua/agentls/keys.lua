-- The keys of the pane's buffers. Of those that answer an approval, only one chord works in Insert mode.
local api = vim.api
local command = require('agentls.command')
local completion = require('agentls.completion')
local config = require('agentls.config')
local context = require('agentls.context')
local history = require('agentls.history')
local notify = require('agentls.notify')
local pane = require('agentls.pane')
local place = require('agentls.place')
local prompt = require('agentls.prompt')
local windows = require('agentls.windows')

local M = {}

--- Has a key do what it does without the plugin.
---@param key string
local function press(key)
  api.nvim_feedkeys(vim.keycode(key), 'in', false)
end

--- Goes to the file, or to the subagent's or the background session, that is named under the cursor.
---@param chat agentls.Chat
local function jump(chat)
  local session = place.session_at_cursor(chat)
  if session then
    return prompt.send(chat, '/sessions ' .. session, {})
  end
  local found = place.at_cursor(chat)
  if not found then
    return notify.info('no file is named here')
  end
  windows.jump(chat.state.session.cwd, found)
end

--- Takes the choice, toggles the fold or goes to the file under the cursor.
---@param chat agentls.Chat
local function enter(chat)
  local line = vim.fn.line('.')
  local block, index = chat.transcript:at(line)
  local row = block.rows and block.rows[index]
  local on_heading = block.fold and index == (block.gap and 2 or 1)
  if row and row.run then
    row.run()
  elseif on_heading or vim.fn.foldclosed(line) > 0 then
    vim.cmd('silent! normal! za')
  elseif not block.rows then
    jump(chat)
  end
end

--- Drops the last attachment, or else the active file.
---@param chat agentls.Chat
local function detach(chat)
  local attachments = chat.composer.attachments
  local active = #attachments == 0 and context.active_file(chat)
  chat.known_file = active and active.path or chat.known_file
  chat.composer:set_attachments(vim.list_slice(attachments, 1, #attachments - 1))
end

---@param buf integer
---@param modes string|string[]
---@param keys table<string, [string, function]> What each key is for, and what it runs.
local function map(buf, modes, keys)
  for key, entry in pairs(keys) do
    vim.keymap.set(modes, key, entry[2], { buffer = buf, desc = 'agentls: ' .. entry[1] })
  end
end

---@param run function
---@param ... any
---@return function
local function with(run, ...)
  local arguments = { ... }
  return function()
    run(unpack(arguments))
  end
end

---@param chat agentls.Chat
local function bind_transcript(chat)
  local buf = chat.transcript.buf
  map(buf, 'n', {
    ['<CR>'] = { 'choose, unfold or jump', with(enter, chat) },
    gf = { 'jump to the file', with(jump, chat) },
    [']]'] = { 'next prompt', with(vim.fn.search, [[^\n\zs❯ ]], 'sW') },
    ['[['] = { 'previous prompt', with(vim.fn.search, [[^\n\zs❯ ]], 'bsW') },
    i = { 'write a prompt', pane.focus },
    a = { 'write a prompt', pane.focus },
  })
  config.map(buf, 'n', 'close', pane.toggle)
end

---@param chat agentls.Chat
local function bind_composer(chat)
  local buf = chat.composer.buf
  for action, delivery in pairs({ send = 'queue', steer = 'steer' }) do
    config.map(buf, { 'n', 'i' }, action, function()
      local selected = completion.selected()
      completion.close()
      if not selected then
        prompt.submit(chat, delivery)
      end
    end)
  end
  config.map(buf, 'n', 'detach', with(detach, chat))
  -- Not in Normal mode, where this chord jumps. Not for a question, whose picker would take the typing.
  config.map(buf, 'i', 'allow_typing', function()
    local asked = chat.state.approvals[1]
    if asked and asked.kind ~= 'question' then
      command.allow_by_key('allow')
    end
  end)

  ---@param key string
  ---@param edge string The line from which the key would leave the text.
  ---@param recall fun(chat: agentls.Chat)
  local function arrow(key, edge, recall)
    if vim.fn.pumvisible() == 1 then
      press(key == '<Up>' and '<C-p>' or '<C-n>')
    elseif vim.fn.line('.') == (tonumber(edge) or vim.fn.line(edge)) then
      recall(chat)
    else
      press(key)
    end
  end
  map(buf, { 'n', 'i' }, {
    ['<Up>'] = { 'older prompt', with(arrow, '<Up>', '1', history.older) },
    ['<Down>'] = { 'newer prompt', with(arrow, '<Down>', '$', history.newer) },
  })
  for key, in_menu in pairs({ ['<Tab>'] = '<C-n>', ['<S-Tab>'] = '<C-p>' }) do
    vim.keymap.set('i', key, function()
      return vim.fn.pumvisible() == 1 and in_menu or key
    end, { buffer = buf, expr = true, desc = 'agentls: step through the menu' })
  end
  vim.keymap.set('i', '<S-CR>', '<C-j>', { buffer = buf, desc = 'agentls: new line' })
  completion.enable(chat)
end

---@param chat agentls.Chat
function M.bind(chat)
  for _, buf in ipairs({ chat.transcript.buf, chat.composer.buf }) do
    for _, action in ipairs({ 'insert', 'deny', 'answer', 'review', 'stop' }) do
      config.map(buf, 'n', action, with(command.subcommands[action], {}))
    end
    for _, action in ipairs({ 'allow', 'allow_edits' }) do
      config.map(buf, 'n', action, with(command.allow_by_key, action))
    end
  end
  bind_transcript(chat)
  bind_composer(chat)
end

return M
