-- The plugin's named buffers. :mksession keeps their windows and names, and restores them as empty files.
local api = vim.api
local windows = require('agentls.windows')

local M = {}

--- Returns the buffers that a session has restored under our names.
---@return integer[]
local function restored()
  return vim.tbl_filter(function(buf)
    return vim.startswith(api.nvim_buf_get_name(buf), 'agentls://') and not vim.b[buf].agentls_scratch
  end, api.nvim_list_bufs())
end

--- Names one of our buffers. A restored one may have the name still, if the plugin was loaded after the session.
---@param buf integer
---@param name string
function M.name(buf, name)
  for _, other in ipairs(restored()) do
    if api.nvim_buf_get_name(other) == name then
      api.nvim_buf_set_name(other, '')
    end
  end
  vim.b[buf].agentls_scratch = true
  api.nvim_buf_set_name(buf, name)
end

--- Closes the restored buffers and their windows, unless the person has typed in one.
function M.drop_restored()
  for _, buf in ipairs(restored()) do
    if not vim.bo[buf].modified then
      api.nvim_buf_delete(buf, {})
    end
  end
end

if vim.fn.exists('##SessionLoadPre') == 1 then
  api.nvim_create_autocmd('SessionLoadPre', {
    group = api.nvim_create_augroup('agentls.scratch', {}),
    pattern = 'agentls://*',
    desc = 'Give up a name while a session loads, which would fail on it',
    callback = function(event)
      local buf, name = event.buf, api.nvim_buf_get_name(event.buf)
      if vim.b[buf].agentls_scratch then
        api.nvim_buf_set_name(buf, name .. '~') -- Not none: a session wipes an empty buffer that has no name.
        api.nvim_set_current_win(windows.editing() or 0) -- It keeps this window alone, and builds on it.
        vim.schedule(function()
          M.drop_restored()
          if api.nvim_buf_is_valid(buf) then
            M.name(buf, name)
          end
        end)
      end
    end,
  })
end

return M
