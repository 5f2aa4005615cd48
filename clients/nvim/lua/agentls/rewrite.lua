-- Rewrites lines in place from an instruction, outside the conversation.
local api = vim.api
local connection = require('agentls.connection')
local editor = require('agentls.editor')
local notify = require('agentls.notify')

local M = {}

local namespace = api.nvim_create_namespace('agentls.rewrite')
---@type table<agentls.Call, true?>
local running = {}

--- Returns the lines that a mark spans now; the person may have typed above them.
---@param buf integer
---@param mark integer
---@return agentls.Range
local function marked_range(buf, mark)
  local found = api.nvim_buf_get_extmark_by_id(buf, namespace, mark, { details = true })
  local row, details = found[1], assert(found[3])
  return { start = { line = row, character = 0 }, ['end'] = { line = details.end_row, character = details.end_col } }
end

---@param chat agentls.Chat
---@param buf integer
---@param range [integer, integer]
---@param instruction string
local function start(chat, buf, range, instruction)
  local mark = api.nvim_buf_set_extmark(buf, namespace, range[1] - 1, 0, {
    end_row = range[2] - 1,
    end_col = #api.nvim_buf_get_lines(buf, range[2] - 1, range[2], true)[1],
    hl_group = 'agentlsRewriting',
    virt_text = { { '● rewriting', 'agentlsActive' } },
  })
  ---@param failure agentls.Fault?
  local function finish(failure)
    if api.nvim_buf_is_loaded(buf) then
      api.nvim_buf_del_extmark(buf, namespace, mark)
    end
    if failure and failure.reason ~= 'cancelled' then
      notify.failure(failure)
    end
  end
  chat:ready(function(unattached)
    if unattached or not api.nvim_buf_is_loaded(buf) then
      return finish(unattached)
    end
    local params =
      { sessionId = chat.id, uri = vim.uri_from_bufnr(buf), range = marked_range(buf, mark), instruction = instruction }
    local call
    call = connection.request('editor/rewrite', params, function(_, failure)
      running[call] = nil
      finish(failure)
    end)
    running[call] = true
  end)
end

--- Rewrites lines of the current buffer, and asks how if there is no instruction.
---@param chat agentls.Chat
---@param range [integer, integer]
---@param instruction string?
function M.lines(chat, range, instruction)
  local buf = api.nvim_get_current_buf()
  local obstacle = editor.unshared(buf)
  if obstacle then
    return notify.error('cannot rewrite: ' .. obstacle)
  elseif instruction then
    return start(chat, buf, range, instruction)
  end
  vim.ui.input({ prompt = 'Rewrite how? ' }, function(text)
    if text and text:find('%S') then
      start(chat, buf, range, text)
    end
  end)
end

function M.cancel()
  for call in pairs(running) do
    connection.cancel(call)
  end
end

return M
