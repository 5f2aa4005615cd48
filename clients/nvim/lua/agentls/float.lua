local api = vim.api
local config = require('agentls.config')
local render = require('agentls.render')

local MAX_WIDTH = 100

--- A window in the middle of the screen, with text to read. It goes when the cursor moves to a window below it.
---@class agentls.Float
---@field buf integer
---@field win integer
---@field private origin integer The window that the person came from.
local Float = {}
Float.__index = Float

---@return agentls.Float
function Float.open()
  local buf = api.nvim_create_buf(false, true)
  for option, value in pairs({ bufhidden = 'wipe', modeline = false, modifiable = false, undolevels = -1 }) do
    vim.bo[buf][option] = value
  end
  local origin, tab = api.nvim_get_current_win(), api.nvim_get_current_tabpage()
  local width = math.max(math.min(vim.o.columns - 4, MAX_WIDTH), 1)
  local win = api.nvim_open_win(buf, true, {
    relative = 'editor',
    row = math.floor(vim.o.lines / 2),
    col = math.floor((vim.o.columns - width) / 2) - 1,
    width = width,
    height = 1,
    zindex = 45, -- Below a note's window.
    style = 'minimal',
    border = 'rounded',
  })
  for option, value in pairs({ wrap = true, smoothscroll = true, foldenable = false, winfixbuf = true }) do
    vim.wo[win][0][option] = value
  end
  local self = setmetatable({ buf = buf, win = win, origin = origin }, Float)
  self:hint()
  config.map(buf, 'n', 'close', function()
    self:close()
  end)
  api.nvim_create_autocmd('WinEnter', {
    callback = function()
      if api.nvim_get_current_tabpage() == tab and api.nvim_win_get_config(0).relative == '' then
        vim.schedule(function()
          if api.nvim_get_current_win() ~= win then -- The way back from another tab page may lead past other windows.
            self:close()
          end
        end)
      end
      return not self:is_open()
    end,
  })
  return self
end

---@return boolean
function Float:is_open()
  return api.nvim_win_is_valid(self.win)
end

---@param title string
function Float:name(title)
  if self:is_open() then
    local text = render.fit(title, api.nvim_win_get_width(self.win) - 2)
    api.nvim_win_set_config(self.win, { title = ' ' .. text .. ' ' })
  end
end

--- Names a key in the lower border, beside the one that closes the window.
---@param hint? string
function Float:hint(hint)
  local hints = (hint and hint .. ' · ' or '') .. config.hints('close')
  api.nvim_win_set_config(self.win, { footer = ' ' .. hints .. ' ' })
end

--- Shows these lines, in a window that fits them as far as the screen allows.
---@param lines string[]
---@param tall? boolean Take all rows but the command line's, if need be.
function Float:set(lines, tall)
  vim.bo[self.buf].modifiable = true
  api.nvim_buf_set_lines(self.buf, 0, -1, true, lines)
  vim.bo[self.buf].modifiable = false
  local room = math.max(vim.o.lines - (tall and 3 or 6), 1)
  local height = math.min(api.nvim_win_text_height(self.win, { end_row = math.min(#lines, room) - 1 }).all, room)
  local column = api.nvim_win_get_config(self.win).col
  api.nvim_win_set_config(
    self.win,
    { relative = 'editor', row = (room - height) / 2 + (tall and 0 or 1), col = column, height = height }
  )
end

function Float:close()
  local back = api.nvim_get_current_win() == self.win and api.nvim_win_is_valid(self.origin)
  if self:is_open() then
    api.nvim_win_close(self.win, true)
  end
  if back then
    api.nvim_set_current_win(self.origin)
  end
end

return Float
