-- What the editor adds to a prompt.
local api = vim.api
local config = require('agentls.config')
local editor = require('agentls.editor')
local windows = require('agentls.windows')

local M = {}

--- Returns the file that is being edited, unless the agent has it already.
---@param chat agentls.Chat
---@return agentls.Attachment?
function M.active_file(chat)
  local win = config.options.active_file and windows.editing()
  if not win then
    return nil
  end
  local buf = api.nvim_win_get_buf(win)
  local path = api.nvim_buf_get_name(buf)
  local attached = vim.iter(chat.composer.attachments):any(function(attachment)
    return attachment.path == path
  end)
  if not attached and path ~= chat.known_file and editor.in_workspace(buf) then
    return { kind = 'file', path = path }
  end
end

--- Returns lines of the current buffer, or without a range its file.
---@param range? [integer, integer]
---@return agentls.Attachment
function M.of_buffer(range)
  local name = api.nvim_buf_get_name(0)
  local path = name ~= '' and vim.bo.buftype == '' and name or nil
  if path and not range then
    return { kind = 'file', path = path }
  end
  local first, last = unpack(range or { 1, api.nvim_buf_line_count(0) })
  local text = table.concat(api.nvim_buf_get_lines(0, first - 1, last, true), '\n') .. '\n'
  return { kind = 'selection', path = path, startLine = first, endLine = last, text = text }
end

return M
