-- The two windows in which a tab page shows a chat.
local Chat = require('agentls.chat')
local api = vim.api
local config = require('agentls.config')
local folder = require('agentls.folder')
local notify = require('agentls.notify')
local windows = require('agentls.windows')

---@class agentls.Pane
---@field chat agentls.Chat
---@field folder string The tab page's folder, as last seen.
---@field left table<string, string?> The session that it showed in each folder that it has left.
---@field wins? { transcript: integer, composer: integer } Absent while it is hidden.
---@field size? integer The size to which the person dragged it.
---@field share? number How much of the screen's width it takes beside the files.
---@field view? vim.fn.winsaveview.ret Where the person had scrolled to.

local M = {}

local group = api.nvim_create_augroup('agentls.pane', {})
---@type table<integer, agentls.Pane?>
local panes = {}

local plain_window = {
  breakindent = true,
  breakindentopt = 'list:-1',
  colorcolumn = '',
  conceallevel = 0,
  cursorline = false,
  diff = false,
  fillchars = 'eob: ,fold: ',
  foldcolumn = '1', -- It keeps the margin, which 'statuscolumn' alone loses between a change and the next redraw.
  foldenable = true,
  foldmethod = 'manual',
  foldtext = '',
  linebreak = true,
  list = false,
  number = false,
  relativenumber = false,
  scrollbind = false,
  scrolloff = 0,
  signcolumn = 'no',
  smoothscroll = true,
  spell = false,
  statuscolumn = ' ',
  winhighlight = 'Folded:agentlsFolded,WinBarNC:WinBar',
  wrap = true,
}

---@return boolean
local function upright()
  return config.options.position == 'left' or config.options.position == 'right'
end

--- Puts the chat's buffers into the pane's windows.
---@param pane agentls.Pane
local function fill(pane)
  local chat = pane.chat
  local wins = assert(pane.wins)
  for part, bar in pairs({ transcript = 'title', composer = 'prompt' }) do
    local win = wins[part]
    vim.w[win].agentls_pane = true
    api.nvim_win_set_buf(win, chat[part].buf)
    for option, value in pairs(plain_window) do
      vim.wo[win][0][option] = value
    end
    vim.wo[win][0].winbar = ("%%{%%v:lua.require'agentls.bars'.%s()%%}"):format(bar)
    if vim.o.laststatus < 3 then
      vim.wo[win][0].statusline = part == 'transcript' and '%#Normal#%=' or ' '
    end
    vim.wo[win].winfixwidth = upright()
    vim.wo[win].winfixheight = part == 'composer' or not upright()
  end
  chat.composer:decorate()
  chat.composer:place_cursor(wins.composer)
  chat:draw_frame()
  chat.transcript:restore_folds(wins.transcript)
  if pane.view then
    api.nvim_win_call(wins.transcript, function()
      vim.fn.winrestview(pane.view)
    end)
  else
    chat.transcript:follow(wins.transcript)
  end
end

--- Saves the windows' state before they close.
---@param pane agentls.Pane
local function remember(pane)
  local win = pane.wins.transcript
  local transcript = pane.chat.transcript
  if api.nvim_win_is_valid(win) and api.nvim_win_get_buf(win) == transcript.buf then
    transcript:remember_folds(win)
    pane.view = not transcript:follows(win) and api.nvim_win_call(win, vim.fn.winsaveview) or nil
  end
  if vim.iter(vim.tbl_values(pane.wins)):all(api.nvim_win_is_valid) and windows.editing() then
    local height = api.nvim_win_get_height(win) + api.nvim_win_get_height(pane.wins.composer) + 1
    pane.size = upright() and api.nvim_win_get_width(win) or height
  end
  pane.chat.composer:flush()
end

---@param wins table<string, integer>
local function close_windows(wins)
  for _, win in pairs(wins) do
    if api.nvim_win_is_valid(win) and not pcall(api.nvim_win_close, win, true) then
      -- It is the last window, so an empty one takes its place.
      vim.cmd.new()
      api.nvim_win_close(win, true)
    end
  end
end

---@param pane agentls.Pane
---@return table<string, integer> wins Those that are left to close.
local function release(pane)
  local wins = assert(pane.wins)
  remember(pane)
  pane.wins = nil
  return wins
end

---@param pane agentls.Pane
local function open_windows(pane)
  local options = config.options
  local screen = upright() and vim.o.columns or vim.o.lines
  local size = pane.size or math.floor(options.size < 1 and options.size * screen or options.size)
  local side = ({ top = 'above', bottom = 'below' })[options.position] or options.position
  local transcript = api.nvim_open_win(pane.chat.transcript.buf, false, {
    win = -1,
    split = side,
    [upright() and 'width' or 'height'] = math.max(size, 8),
  })
  local composer = api.nvim_open_win(pane.chat.composer.buf, false, { win = transcript, split = 'below', height = 3 })
  pane.wins = { transcript = transcript, composer = composer }
  pane.share = upright() and size / screen or nil
  fill(pane)
end

---@return agentls.Pane?
local function current()
  return panes[api.nvim_get_current_tabpage()]
end

--- Reports whether a chat is some tab page's, and not only a view's.
---@param chat agentls.Chat
---@return boolean
local function has_pane(chat)
  return vim.iter(pairs(panes)):any(function(_, pane)
    return pane.chat == chat
  end)
end

--- Closes the chats that no tab page shows and no view holds.
function M.sweep()
  for tab in pairs(panes) do
    if not api.nvim_tabpage_is_valid(tab) then
      panes[tab] = nil
    end
  end
  for _, chat in ipairs(Chat.all) do
    if not has_pane(chat) and not chat:is_held() then
      chat:close()
    end
  end
end

--- Returns a session's chat, which is opened if need be. It lasts while a tab page or a view has it.
---@param target agentls.Target
---@return agentls.Chat
function M.open(target)
  local chat = target.id and Chat.find(target.id)
  if not chat then
    chat = Chat.open(target)
    require('agentls.keys').bind(chat)
  end
  return chat
end

--- Gives a tab page another session.
---@param target agentls.Target
---@param tab? integer
---@return agentls.Chat
function M.switch(target, tab)
  tab = tab or api.nvim_get_current_tabpage()
  local chat = M.open(target)
  local pane = panes[tab] or { folder = folder.of_tab(), left = {} }
  panes[tab] = pane
  pane.chat = chat
  pane.view = nil
  if pane.wins then
    fill(pane)
  end
  M.sweep()
  if chat.attached then
    chat:announce_session()
  end
  return chat
end

--- Returns the tab page's chat, if any. A diff's or a new terminal's tab page has the chat that opened it.
---@param tab? integer
---@return agentls.Chat?
function M.peek(tab)
  tab = tab or api.nvim_get_current_tabpage()
  local pane = panes[tab]
  local origin = vim.t[tab].agentls_session
  return pane and pane.chat or origin and Chat.find(origin)
end

--- Returns the tab page's chat. One that has none shares another tab page's in the same folder, or opens one.
---@return agentls.Chat
function M.chat()
  local pane = current()
  local cwd = vim.fn.getcwd()
  if pane then
    return pane.chat:usable() and pane.chat or M.switch({ cwd = pane.chat.state.session.cwd, id = pane.chat.id })
  end
  local chat = M.peek()
    or vim.iter(Chat.all):rfind(function(other)
      return other.state.session.cwd == cwd and other:usable() and has_pane(other)
    end)
  if not chat then
    return M.switch({ cwd = cwd, resume = config.options.resume })
  end
  panes[api.nvim_get_current_tabpage()] = { chat = chat, folder = folder.of_tab(), left = {} }
  return chat
end

--- Shows the pane, and leaves the cursor where it is.
---@return agentls.Chat
function M.show()
  local chat = M.chat()
  local pane = assert(current())
  if not pane.wins then
    open_windows(pane)
  end
  chat:attach()
  return chat
end

--- Shows the pane, ready for typing.
---@return agentls.Chat
function M.focus()
  local chat = M.show()
  api.nvim_set_current_win(assert(current()).wins.composer)
  local at_end = chat.composer:cursor() == #chat.composer:text()
  vim.cmd.startinsert({ bang = at_end })
  return chat
end

--- Shows the pane, with the keys that answer an approval at hand.
---@return agentls.Chat
function M.attend()
  local chat = M.show()
  vim.cmd.stopinsert()
  api.nvim_set_current_win(assert(current()).wins.transcript)
  return chat
end

function M.toggle()
  local pane = current()
  if not (pane and pane.wins) then
    M.focus()
    return
  end
  local back = vim.w.agentls_pane and windows.editing()
  if vim.w.agentls_pane then
    vim.cmd.stopinsert()
  end
  close_windows(release(pane))
  if back then
    api.nvim_set_current_win(back)
  end
end

api.nvim_create_autocmd('WinClosed', {
  group = group,
  desc = 'Hide the pane when one of its windows is closed',
  callback = function(event)
    for _, pane in pairs(panes) do
      if pane.wins and vim.list_contains(vim.tbl_values(pane.wins), tonumber(event.match)) then
        vim.schedule_wrap(close_windows)(release(pane))
      end
    end
  end,
})

api.nvim_create_autocmd('QuitPre', {
  group = group,
  desc = 'Let :quit in the last window of files close the tab page, or Neovim',
  callback = function()
    local pane = current()
    local others = vim.tbl_filter(function(win)
      return not vim.w[win].agentls_pane and api.nvim_win_get_config(win).relative == ''
    end, api.nvim_tabpage_list_wins(0))
    if pane and pane.wins and #others == 1 and others[1] == api.nvim_get_current_win() then
      close_windows(release(pane))
    end
  end,
})

api.nvim_create_autocmd('BufWinEnter', {
  group = group,
  desc = 'Move a file that is opened in the pane to a window of files',
  callback = vim.schedule_wrap(function()
    local pane = current()
    for part, win in pairs(pane and pane.chat:usable() and pane.wins or {}) do
      local buf = api.nvim_win_get_buf(win)
      if pane and buf ~= pane.chat[part].buf then
        local cursor = api.nvim_win_get_cursor(win)
        windows.edit(buf)
        api.nvim_win_set_cursor(0, cursor)
        fill(pane)
      end
    end
  end),
})

api.nvim_create_autocmd({ 'WinNew', 'WinClosed' }, {
  group = group,
  desc = 'Keep the composer to its text when a window below it comes or goes',
  callback = vim.schedule_wrap(function()
    local pane = current()
    if pane and pane.wins and pane.chat:usable() then
      pane.chat.composer:decorate()
    end
  end),
})

api.nvim_create_autocmd('VimResized', {
  group = group,
  desc = "Keep the pane's share of the screen",
  callback = function()
    local pane = current()
    if pane and pane.wins and pane.share and config.options.size < 1 then
      api.nvim_win_set_width(pane.wins.transcript, math.floor(pane.share * vim.o.columns + 0.5))
    end
  end,
})

api.nvim_create_autocmd('WinResized', {
  group = group,
  desc = "Fit the transcript's tables to the pane",
  callback = function()
    local pane = current()
    if pane and pane.wins and pane.chat:usable() then
      local share = api.nvim_win_get_width(pane.wins.transcript) / vim.o.columns
      pane.share = pane.share and (share < 1 and share or pane.share)
      pane.chat:draw_frame()
    end
  end,
})

api.nvim_create_autocmd({ 'DirChanged', 'TabEnter' }, {
  group = group,
  desc = 'Follow the tab page to another project',
  callback = vim.schedule_wrap(function()
    local pane, now = current(), folder.of_tab()
    if not pane or now == pane.folder then
      return
    end
    local old = pane.chat
    pane.left[pane.folder], pane.folder = old.id, now
    if now == '' or folder.belongs(old.state.session, now) then
      return
    end
    local typed, attached
    if not old.id and old:usable() and not old.composer:empty() then -- No session keeps this draft.
      typed, attached = old.composer:take()
    end
    local chat = M.switch({ cwd = now, id = pane.left[now], resume = config.options.resume })
    if typed then
      chat.composer:restore({ typed }, attached)
    end
  end),
})

api.nvim_create_autocmd('TabClosed', { group = group, callback = vim.schedule_wrap(M.sweep) })

api.nvim_create_autocmd('User', {
  group = group,
  pattern = 'AgentlsApproval',
  desc = "Tell of the tab page's own approvals while the pane is hidden",
  callback = function(event)
    local chat = M.peek()
    if chat and chat.id == event.data.session.id and not chat:in_sight() then
      notify.info(':Agentls answer · ' .. event.data.approval.title)
    end
  end,
})

return M
