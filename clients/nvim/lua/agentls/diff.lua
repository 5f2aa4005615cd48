local api = vim.api
local config = require('agentls.config')
local notify = require('agentls.notify')
local render = require('agentls.render')
local scratch = require('agentls.scratch')
local windows = require('agentls.windows')

local PAUSE_MS = 150

---@class agentls.DiffOptions
---@field label string What the right side shows.
---@field hints? string
---@field first? string The path of the file to start on.
---@field keys? table<string, function> By their actions' names.
---@field editing? agentls.DiffEditing Makes the right side editable.
---@field on_show? fun(view: agentls.DiffView) Runs when the sides have new buffers.
---@field on_close? function

---@class agentls.DiffEditing
---@field on_change function
---@field on_write function
---@field on_discard fun(text: string) Runs after :quit!, with the text from before the person's changes.

--- A tab page that shows changed files in diff mode, one at a time.
---@class agentls.DiffView
---@field chat agentls.Chat
---@field files agentls.FileChange[]
---@field tab integer
---@field wins integer[] The left one and the right one.
---@field bufs integer[]
---@field unkept? boolean The person's changes are nowhere else.
---@field private closing? boolean
---@field private options agentls.DiffOptions
---@field private origin integer The window that the person came from.
---@field private index integer
local Diff = {}
Diff.__index = Diff

---@param text string
---@return string[]
local function lines_of(text)
  return render.split((text:gsub('\n$', '')))
end

---@param path string
---@param text string
---@return integer
local function side_buffer(path, text)
  local buf = api.nvim_create_buf(false, true)
  scratch.name(buf, ('agentls://diff/%d/%s'):format(buf, path))
  local options = vim.bo[buf]
  options.undolevels = -1
  api.nvim_buf_set_lines(buf, 0, -1, true, lines_of(text))
  options.undolevels = vim.go.undolevels
  options.bufhidden = 'wipe'
  options.modeline, options.modifiable = false, false
  options.filetype = vim.filetype.match({ filename = path, buf = buf }) or ''
  return buf
end

---@param chat agentls.Chat
---@param files agentls.FileChange[]
---@param options agentls.DiffOptions
---@return agentls.DiffView
function Diff.open(chat, files, options)
  local self =
    setmetatable({ chat = chat, files = files, options = options, origin = api.nvim_get_current_win() }, Diff)
  vim.cmd.stopinsert()
  vim.cmd.tabnew()
  vim.bo.bufhidden, vim.bo.buflisted = 'wipe', false
  vim.t.agentls_session = chat.id
  self.tab = api.nvim_get_current_tabpage()
  self.wins = { api.nvim_open_win(0, false, { split = 'left' }), api.nvim_get_current_win() }
  self:show(vim.iter(ipairs(files)):find(function(_, file)
    return file.diff.path == options.first
  end) or 1)
  for _, win in ipairs(self.wins) do
    api.nvim_create_autocmd('WinClosed', {
      pattern = tostring(win),
      once = true,
      callback = vim.schedule_wrap(function()
        self:close()
      end),
    })
  end
  return self
end

--- Refuses to leave while the view holds the only copy of the person's version.
---@private
---@return boolean
function Diff:may_leave()
  if self.unkept then
    notify.info('the request has closed, and your version may be only here; :q! discards it')
  end
  return not self.unkept
end

---@private
---@param buf integer
function Diff:map_keys(buf)
  for action, run in pairs(self.options.keys or {}) do
    config.map(buf, 'n', action, run)
  end
  config.map(buf, 'n', 'close', function()
    if self:may_leave() then
      self:close()
    end
  end)
  config.map(buf, 'n', 'keys', require('agentls.diffbars').list_keys)
  for key, step in pairs({ [']f'] = 1, ['[f'] = -1 }) do
    vim.keymap.set('n', key, function()
      if #self.files > 1 then
        self:show((self.index + step - 1) % #self.files + 1)
      end
    end, { buffer = buf, desc = step > 0 and 'agentls: next file' or 'agentls: previous file' })
  end
  vim.keymap.set('n', 'gf', function()
    local place = self:place()
    if self:may_leave() then
      self:close()
      windows.jump(self.chat.state.session.cwd, place)
    end
  end, { buffer = buf, desc = 'agentls: edit the file' })
end

---@return agentls.FileChange
function Diff:file()
  return self.files[self.index]
end

--- Returns the file that is shown, and the cursor's line on its right side.
---@return agentls.Location
function Diff:place()
  return { path = self.files[self.index].diff.path, line = api.nvim_win_get_cursor(self.wins[2])[1] }
end

---@private
function Diff:set_bars()
  local file, options = self:file(), self.options
  local bar = {
    label = options.label,
    hints = vim.split(options.hints or '', ' · ', { plain = true, trimempty = true }),
    path = file.diff.path,
    added = file.diff.added,
    removed = file.diff.removed,
    uncertain = file.uncertain,
    remark = not file.uncertain and file.diff.remark or nil,
    index = self.index,
    count = #self.files,
  }
  for side, name in ipairs({ 'left', 'right' }) do
    vim.b[self.bufs[side]].agentls_bar = bar
    vim.wo[self.wins[side]][0].winbar = ("%%{%%v:lua.require'agentls.diffbars'.%s()%%}"):format(name)
  end
end

---@private
---@param editing agentls.DiffEditing
function Diff:make_editable(editing)
  local buf = self.bufs[2]
  local right = vim.bo[buf]
  right.buftype = 'acwrite'
  right.modifiable, right.modified = true, false
  -- Each change costs a pass over the whole file, so it is told once the person pauses.
  local changes = 0
  api.nvim_buf_attach(buf, false, {
    on_lines = function()
      changes = changes + 1
      local change = changes
      vim.defer_fn(function()
        if change == changes then
          editing.on_change()
        end
      end, PAUSE_MS)
    end,
  })
  api.nvim_create_autocmd('BufWriteCmd', {
    buffer = buf,
    callback = function()
      right.modified = false
      editing.on_write()
    end,
  })
  -- A changed buffer is unloaded only by force, which discards the changes unless Neovim is exiting.
  api.nvim_create_autocmd('BufUnload', {
    buffer = buf,
    callback = function()
      if not self.closing and vim.v.exiting == vim.NIL and right.modified then
        vim.schedule_wrap(editing.on_discard)(self:file().after)
      end
    end,
  })
end

---@private
---@param index integer
function Diff:show(index)
  local file = self.files[index]
  vim.cmd('diffoff!')
  self.index = index
  self.bufs = { side_buffer(file.diff.path, file.before), side_buffer(file.diff.path, file.after) }
  for side, win in ipairs(self.wins) do
    api.nvim_win_set_buf(win, self.bufs[side])
    vim.fn.win_execute(win, 'diffthis')
    self:map_keys(self.bufs[side])
  end
  self:set_bars()
  if self.options.editing then
    self:make_editable(self.options.editing)
  end
  api.nvim_set_current_win(self.wins[2])
  if vim.fn.diff_hlID(1, 1) == 0 and vim.fn.diff_filler(1) == 0 then
    vim.cmd('silent! normal! ]c')
  end
  if self.options.on_show then
    self.options.on_show(self)
  end
end

--- Takes the files as they are now. The one that is shown stays, also if its changes are gone.
---@param files agentls.FileChange[]
function Diff:update(files)
  local old = self:file()
  local index = vim.iter(ipairs(files)):find(function(_, file)
    return file.diff.path == old.diff.path
  end)
  if not index then
    local none = { path = old.diff.path, patch = '', added = 0, removed = 0 }
    table.insert(files, { diff = none, before = old.before, after = old.before })
  end
  self.files, self.index = files, index or #files
  for side, text in ipairs({ 'before', 'after' }) do
    if self:file()[text] ~= old[text] then
      vim.bo[self.bufs[side]].modifiable = true
      api.nvim_buf_set_lines(self.bufs[side], 0, -1, true, lines_of(self:file()[text]))
      vim.bo[self.bufs[side]].modifiable = false
      vim.fn.win_execute(self.wins[side], 'diffupdate')
    end
  end
  self:set_bars()
end

--- Shows another text on the right side, as a step that can be undone.
---@param file agentls.FileChange
function Diff:replace(file)
  local buf, lines = self.bufs[2], lines_of(file.after)
  self.files[self.index] = file
  if not vim.deep_equal(lines, self:lines()) then
    api.nvim_buf_set_lines(buf, 0, -1, true, lines)
  end
  vim.bo[buf].modified = false
  self:set_bars()
end

---@return boolean
function Diff:is_open()
  return api.nvim_buf_is_loaded(self.bufs[2])
end

---@private
---@return string[]
function Diff:lines()
  return api.nvim_buf_get_lines(self.bufs[2], 0, -1, true)
end

---@return boolean
function Diff:is_changed()
  return self:text() ~= self:file().after
end

--- Returns the right side's text.
---@return string
function Diff:text()
  local file, lines = self:file(), self:lines()
  if vim.deep_equal(lines, lines_of(file.after)) then
    return file.after
  elseif vim.deep_equal(lines, lines_of(file.before)) then
    return file.before
  end
  return table.concat(lines, '\n') .. (file.after:find('[^\n]$') and '' or '\n')
end

function Diff:close()
  self.closing = true
  if self.options.editing then
    self.options.editing.on_change()
  end
  local was_current = api.nvim_get_current_tabpage() == self.tab
  for _, buf in ipairs(self.bufs) do
    if api.nvim_buf_is_valid(buf) then
      api.nvim_buf_delete(buf, { force = true })
    end
  end
  if was_current and api.nvim_win_is_valid(self.origin) then
    api.nvim_set_current_win(self.origin)
  end
  if self.options.on_close then
    self.options.on_close()
  end
end

return Diff
