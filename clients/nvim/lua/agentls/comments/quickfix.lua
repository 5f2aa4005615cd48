-- A session's comments as a quickfix list, which follows them.
local label = require('agentls.comments.label')
local reducer = require('agentls.reducer')
local render = require('agentls.render')
local windows = require('agentls.windows')

local M = {}

local types = { 'E', 'W', 'I', 'N' }

---@type { id: integer, chat: agentls.Chat }?
local list

---@param chat agentls.Chat
---@return vim.quickfix.entry[]
local function entries(chat)
  return vim.tbl_map(function(comment)
    return {
      filename = windows.resolve(chat.state.session.cwd, comment.path),
      lnum = comment.line,
      end_lnum = comment.endLine,
      type = comment.proposed and types[comment.severity] or nil,
      text = ('%s: %s'):format(label.heading(comment), render.one_line(comment.text)),
      user_data = comment.id,
    }
  end, chat.state.comments or {})
end

---@return boolean
local function is_current()
  return list ~= nil and vim.fn.getqflist({ id = 0 }).id == list.id
end

---@param chat agentls.Chat
function M.open(chat)
  vim.fn.setqflist({}, is_current() and 'r' or ' ', { title = 'agentls: comments', items = entries(chat) })
  list = { id = vim.fn.getqflist({ id = 0 }).id, chat = chat }
  vim.cmd.stopinsert()
  vim.cmd('botright copen')
end

---@param chat agentls.Chat Its comments have changed.
function M.follow(chat)
  if list and list.chat == chat then
    local items = entries(chat)
    local index = math.min(vim.fn.getqflist({ id = list.id, idx = 0 }).idx, #items)
    vim.fn.setqflist({}, 'r', { id = list.id, items = items, idx = index > 0 and index or nil })
  end
end

--- Returns the comments on some lines of the quickfix window, if the cursor is there.
---@param first integer
---@param last integer
---@return agentls.Found[]?
function M.on_lines(first, last)
  if not (list and vim.fn.win_gettype() == 'quickfix' and is_current()) then
    return nil
  end
  local all = {}
  for _, entry in ipairs(vim.list_slice(vim.fn.getqflist(), first, last)) do
    local comment = reducer.find(list.chat.state.comments or {}, entry.user_data)
    all[#all + 1] = comment and { chat = list.chat, comment = comment }
  end
  return all
end

return M
