-- The window in which the note on an approval is written. Closing it keeps the note.
local api = vim.api
local config = require('agentls.config')

local M = {}

local HEIGHT, MAX_WIDTH = 4, 72

---@class agentls.NoteOptions
---@field title string
---@field enter string What Enter does, for the hint.
---@field on_enter? function
---@field keys table<string, function> By their actions' names.

--- Opens a window over the chat's composer, or in the middle while that is out of sight.
---@param chat agentls.Chat
---@param buf integer
---@param options agentls.NoteOptions
---@return integer win
local function open_window(chat, buf, options)
  local composer = vim.fn.bufwinid(chat.composer.buf)
  local width = composer > 0 and api.nvim_win_get_width(composer) or math.min(vim.o.columns, MAX_WIDTH)
  local row, column = (vim.o.lines - HEIGHT) / 2, (vim.o.columns - width) / 2
  if composer > 0 then
    row, column = unpack(api.nvim_win_get_position(composer))
  end
  return api.nvim_open_win(buf, true, {
    relative = 'editor',
    row = row,
    col = column,
    width = math.max(width - 2, 1),
    height = composer > 0 and 2 or HEIGHT,
    style = 'minimal',
    border = 'rounded',
    title = ' ' .. options.title .. ' ',
    footer = (' %s %s '):format(config.options.keys.send or ':q', options.enter),
  })
end

--- Closes the window. If the person was typing in it, their next keys go to the composer.
---@param chat agentls.Chat
---@param win integer
local function close_unasked(chat, win)
  local typing = api.nvim_get_current_win() == win and vim.fn.mode() == 'i'
  api.nvim_win_close(win, true)
  if typing and chat:usable() then
    require('agentls.pane').focus()
  end
end

---@param review agentls.SharedReview
---@param options agentls.NoteOptions
function M.open(review, options)
  local chat, buf = review.chat, api.nvim_create_buf(false, true)
  vim.bo[buf].bufhidden, vim.bo[buf].modeline, vim.bo[buf].textwidth = 'wipe', false, 0
  local shown = review:note()
  api.nvim_buf_set_lines(buf, 0, -1, true, vim.split(shown, '\n', { plain = true }))
  local win = open_window(chat, buf, options)

  local function look()
    local text = api.nvim_buf_is_loaded(buf) and table.concat(api.nvim_buf_get_lines(buf, 0, -1, true), '\n')
    if text and text ~= shown then
      shown = text
      review:set_note(text)
    end
  end
  local function show()
    look()
    if not api.nvim_win_is_valid(win) then
      return
    elseif not review:approval() then
      close_unasked(chat, win)
    elseif review:note() ~= shown then
      shown = review:note()
      api.nvim_buf_set_lines(buf, 0, -1, true, vim.split(shown, '\n', { plain = true }))
    end
  end
  review.views.note = { look = look, show = show }
  api.nvim_buf_attach(buf, false, { on_lines = vim.schedule_wrap(look) })
  api.nvim_create_autocmd('BufLeave', {
    buffer = buf,
    callback = function()
      look()
      vim.schedule(function()
        pcall(api.nvim_win_close, win, true) -- It is gone already, unless the cursor only left it.
      end)
    end,
  })

  ---@param run? function
  ---@return function
  local function closing(run)
    return function()
      vim.cmd.stopinsert()
      api.nvim_win_close(win, true)
      if run then
        run()
      end
    end
  end
  config.map(buf, { 'n', 'i' }, 'send', closing(options.on_enter))
  config.map(buf, 'n', 'close', closing())
  for action, run in pairs(options.keys) do
    config.map(buf, 'n', action, closing(run))
  end
  api.nvim_win_set_cursor(win, { api.nvim_buf_line_count(buf), 0 })
  vim.cmd.startinsert({ bang = true })
end

return M
