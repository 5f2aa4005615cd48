local api = vim.api
local connection = require('agentls.connection')
local notify = require('agentls.notify')
local rows = require('agentls.tasks.rows')
local scratch = require('agentls.scratch')
local watch = require('agentls.tasks.watch')

local namespace = api.nvim_create_namespace('agentls.tasks')

--- What a board lists, and how.
---@class agentls.BoardSource
---@field name string
---@field columns agentls.Column[]
---@field fetch fun(done: fun(tasks: agentls.Task[]?, failure: agentls.Fault?))
---@field bar fun(): string Plain text for the window bar.
---@field empty string What is shown in place of no rows.
---@field hints string
---@field on_close? function

--- A window at the bottom with a live row for each task. While the cursor is in it no row moves,
--- so a key always reaches the task that the person saw there.
---@class agentls.Board
---@field buf integer
---@field source agentls.BoardSource
---@field private origin integer The window that the person came from.
---@field private shown agentls.Listed[]
---@field private fetching? 'once'|'again'
local Board = {}
Board.__index = Board

--- The open boards, by their buffers.
---@type table<integer, agentls.Board?>
Board.all = {}

local plain_window = {
  colorcolumn = '',
  cursorline = true,
  diff = false,
  fillchars = 'eob: ',
  foldcolumn = '0',
  list = false,
  number = false,
  relativenumber = false,
  scrollbind = false,
  signcolumn = 'no',
  spell = false,
  statuscolumn = '',
  winbar = "%{%v:lua.require'agentls.bars'.board()%}",
  winfixbuf = true,
  winfixheight = true,
  wrap = false,
}

--- Opens a board in place of the tab page's other one, and leaves the cursor where it is.
---@param source agentls.BoardSource
---@return agentls.Board
function Board.open(source)
  for _, other in pairs(Board.all) do
    if vim.fn.bufwinid(other.buf) > 0 then
      other:close()
    end
  end
  local buf = api.nvim_create_buf(false, true)
  scratch.name(buf, ('agentls://%d/%s'):format(buf, source.name))
  for option, value in pairs({ bufhidden = 'wipe', modeline = false, modifiable = false, undolevels = -1 }) do
    vim.bo[buf][option] = value
  end
  local self = setmetatable({ buf = buf, source = source, shown = {}, origin = api.nvim_get_current_win() }, Board)
  Board.all[buf] = self
  local win = api.nvim_open_win(buf, false, { win = -1, split = 'below', height = 4 })
  for option, value in pairs(plain_window) do
    vim.wo[win][0][option] = value
  end
  vim.bo[buf].filetype = 'agentlstasks'
  local stop = watch.follow(function()
    self:refresh()
  end)
  api.nvim_create_autocmd('BufWinLeave', {
    buffer = buf,
    desc = 'Free the window, which stays if it is the last',
    callback = function()
      if api.nvim_win_is_valid(win) then
        vim.wo[win].winfixbuf, vim.wo[win].winfixheight = false, false
      end
    end,
  })
  api.nvim_create_autocmd('BufWipeout', {
    buffer = buf,
    callback = function()
      Board.all[buf] = nil
      stop()
      if source.on_close then
        source.on_close()
      end
    end,
  })
  if not connection.client then -- Otherwise the answer to the watch fills it.
    self:refresh()
  end
  return self
end

--- Returns its window. If the person has split that, it is the one with the cursor.
---@private
---@return integer
function Board:window()
  return self:has_cursor() and api.nvim_get_current_win() or vim.fn.win_findbuf(self.buf)[1]
end

---@return boolean
function Board:is_open()
  return Board.all[self.buf] ~= nil
end

---@return boolean
function Board:has_cursor()
  return api.nvim_get_current_buf() == self.buf
end

--- Lists again. Calls that come meanwhile share one more request.
function Board:refresh()
  if self.fetching or not self:is_open() then
    self.fetching = 'again'
    return
  end
  self.fetching = 'once'
  self.source.fetch(function(tasks, failure)
    local again = self.fetching == 'again'
    self.fetching = nil
    if tasks and self:is_open() then
      self:show(tasks)
    elseif failure and failure.reason ~= 'interrupted' then
      notify.failure(failure)
    end
    if again then
      self:refresh()
    end
  end)
end

--- Returns the row under the cursor. The first line has the headings.
---@return agentls.Listed?
function Board:row()
  return self.shown[api.nvim_win_get_cursor(self:window())[1] - 1]
end

--- Has a task's row read "landed" once the server lists it no longer.
---@param id string
function Board:mark_landed(id)
  for _, row in ipairs(self.shown) do
    row.landed = row.landed or row.task.session.id == id
  end
  self:draw()
end

---@private
---@param tasks agentls.Task[]
function Board:show(tasks)
  local pointed = self:row()
  local first = #self.shown == 0
  self.shown = self:has_cursor() and rows.in_place(self.shown, tasks) or rows.in_order(tasks, pointed)
  self:draw()
  for i, row in ipairs(self.shown) do
    if first and i == 1 or pointed and row.task.session.id == pointed.task.session.id then
      api.nvim_win_set_cursor(self:window(), { i + 1, api.nvim_win_get_cursor(self:window())[2] })
    end
  end
end

---@private
function Board:draw()
  local source, win = self.source, self:window()
  local lines = rows.table(self.shown, source.columns, api.nvim_win_get_width(win))
  if #self.shown == 0 then
    lines = { { { ' ' .. source.empty, 'Muted' } } }
  end
  lines[#lines + 1] = { { ' ' .. source.hints, 'Keys' } }

  local view = api.nvim_win_call(win, vim.fn.winsaveview)
  vim.bo[self.buf].modifiable = true
  api.nvim_buf_clear_namespace(self.buf, namespace, 0, -1)
  api.nvim_buf_set_lines(self.buf, 0, -1, true, vim.tbl_map(rows.text, lines))
  vim.bo[self.buf].modifiable = false
  for row, cells in ipairs(lines) do
    local column = 0
    for _, cell in ipairs(cells) do
      local mark = { end_col = column + #cell[1], hl_group = cell[2] and 'agentls' .. cell[2] }
      api.nvim_buf_set_extmark(self.buf, namespace, row - 1, column, mark)
      column = mark.end_col
    end
  end
  local height = math.min(#lines + 1, math.floor(vim.o.lines / 2))
  if height > api.nvim_win_get_height(win) then
    api.nvim_win_set_height(win, height)
  end
  api.nvim_win_call(win, function()
    vim.fn.winrestview(view)
  end)
end

function Board:focus()
  vim.cmd.stopinsert()
  api.nvim_set_current_win(self:window())
end

function Board:close()
  local back = self:has_cursor() and api.nvim_win_is_valid(self.origin)
  api.nvim_buf_delete(self.buf, { force = true })
  if back then
    api.nvim_set_current_win(self.origin)
  end
end

return Board
