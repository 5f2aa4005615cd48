-- Draws the comments of the open sessions below their lines: in the buffers of files, and in the views of changes.
local Chat = require('agentls.chat')
local api = vim.api
local config = require('agentls.config')
local label = require('agentls.comments.label')
local lines = require('agentls.comments.lines')
local windows = require('agentls.windows')

--- A comment with its session.
---@class agentls.Found
---@field chat agentls.Chat
---@field comment agentls.Comment
---@field on_old? boolean It is drawn on a diff's left side.
---@field reach? [integer, integer] The first and the last line that it covers, counted from its mark.

local M = {}

local namespace = api.nvim_create_namespace('agentls.comments')
--- What each buffer shows, by the ids of its marks.
---@type table<integer, table<integer, agentls.Found>?>
local drawn = {}
--- The views of changes, with their scopes.
---@type table<agentls.DiffView, agentls.Scope?>
M.views = {}

---@param buf integer
local function clear(buf)
  api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  drawn[buf] = nil
end

--- Returns the columns that the narrowest window of a buffer has for text.
---@param buf integer
---@return integer
local function text_width(buf)
  return vim.iter(vim.fn.win_findbuf(buf)):fold(vim.o.columns, function(width, win)
    return math.min(width, api.nvim_win_get_width(win) - vim.fn.getwininfo(win)[1].textoff)
  end)
end

---@param buf integer
---@param line integer
---@param virtual [string, string][][]
---@return integer mark
local function below(buf, line, virtual)
  local row = math.max(math.min(line, api.nvim_buf_line_count(buf)), 1) - 1
  return api.nvim_buf_set_extmark(buf, namespace, row, 0, { virt_lines = virtual, right_gravity = false })
end

---@param buf integer
---@param found agentls.Found
---@param first integer
---@param last integer
---@param hints string
---@return integer line The one that it stands below.
---@return integer height
local function place(buf, found, first, last, hints)
  local virtual = label.virtual_lines(found.comment, text_width(buf), hints, found.on_old)
  local in_gap = found.comment.removed and not found.on_old and last > 1 -- It stands where its lines were.
  found.reach = in_gap and { 0, 1 } or { first - last, 0 }
  drawn[buf] = drawn[buf] or {}
  local line = in_gap and last - 1 or last
  drawn[buf][below(buf, line, virtual)] = found
  return line, #virtual
end

--- Returns the comments of all open sessions, by their files' canonical names.
---@return table<string, agentls.Found[]?>
local function by_file()
  local files = {}
  for _, chat in ipairs(Chat.all) do
    for _, comment in ipairs(chat.state.comments or {}) do
      local file = lines.canonical(windows.resolve(chat.state.session.cwd, comment.path))
      files[file] = files[file] or {}
      table.insert(files[file], { chat = chat, comment = comment })
    end
  end
  return files
end

---@param buf integer
---@param files table<string, agentls.Found[]?>
local function draw_file(buf, files)
  if api.nvim_buf_is_loaded(buf) and vim.bo[buf].buftype == '' then
    clear(buf)
    for _, found in ipairs(next(files) and files[lines.canonical(api.nvim_buf_get_name(buf))] or {}) do
      place(buf, found, found.comment.line, found.comment.endLine, ':Agentls keep, or drop')
    end
  end
end

--- Each comment gets as many empty lines on the other side, which keeps the two level.
---@param view agentls.DiffView
function M.view(view)
  local file, chat = view:file(), view.chat
  vim.iter(view.bufs):each(clear)
  local comments = vim.tbl_filter(function(comment)
    return comment.path == file.diff.path
  end, chat.state.comments or {})
  if #comments == 0 then
    return
  end
  local before, after = lines.of(file.before), lines.of(file.after)
  local shown = lines.mapping(lines.now(windows.resolve(chat.state.session.cwd, file.diff.path)), after)
  local across = { lines.mapping(before, after), (lines.mapping(after, before)) }
  for _, comment in ipairs(comments) do
    local side, first, last = 2, shown(comment.line), shown(comment.endLine)
    local quote = lines.of(comment.quote)
    local removed = comment.removed and lines.nearest(before, quote, across[2](first) - #quote)
    if removed then
      side, first, last = 1, removed, removed + #quote - 1
    end
    local found = { chat = chat, comment = comment, on_old = side == 1 }
    local line, height = place(view.bufs[side], found, first, last, config.hints('keep', 'drop'))
    local opposite = across[side](line)
    below(view.bufs[3 - side], opposite, vim.fn['repeat']({ { { '', 'Normal' } } }, height))
    vim.fn.win_execute(view.wins[side], ('silent! %d,%dfoldopen!'):format(first, last))
    vim.fn.win_execute(view.wins[3 - side], ('silent! %dfoldopen!'):format(opposite))
  end
end

function M.all()
  local files = by_file()
  for _, buf in ipairs(api.nvim_list_bufs()) do
    draw_file(buf, files)
  end
  for view in pairs(M.views) do
    if view:is_open() then
      M.view(view)
    end
  end
end

--- Returns the comments on some lines of the current buffer.
---@param first integer
---@param last integer
---@return agentls.Found[]
function M.on_lines(first, last)
  local buf, all = api.nvim_get_current_buf(), {}
  for _, mark in ipairs(api.nvim_buf_get_extmarks(buf, namespace, 0, -1, {})) do
    local found, line = vim.tbl_get(drawn, buf, mark[1]), mark[2] + 1
    all[#all + 1] = found and first <= line + found.reach[2] and line + found.reach[1] <= last and found or nil
  end
  return all
end

local group = api.nvim_create_augroup('agentls.comments', {})
api.nvim_create_autocmd({ 'BufWinEnter', 'BufReadPost', 'BufFilePost', 'BufWritePost' }, {
  group = group,
  desc = 'Place the comments anew, also after a formatter has replaced every line',
  callback = vim.schedule_wrap(function(event)
    draw_file(event.buf, by_file())
  end),
})
api.nvim_create_autocmd('WinResized', {
  group = group,
  desc = 'Break the lines of comments again',
  callback = function()
    if
      vim.iter(vim.v.event.windows or {}):map(api.nvim_win_get_buf):any(function(buf)
        return drawn[buf] ~= nil
      end)
    then
      M.all()
    end
  end,
})
api.nvim_create_autocmd('BufWipeout', {
  group = group,
  callback = function(event)
    drawn[event.buf] = nil
  end,
})

return M
