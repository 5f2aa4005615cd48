-- What the session has changed, in diff mode, and the way to revert it.
local Diff = require('agentls.diff')
local config = require('agentls.config')
local notify = require('agentls.notify')
local pick = require('agentls.pick')

local M = {}

--- Asks first where a change may not be the session's.
---@param file agentls.FileChange
---@param revert function
local function confirm(file, revert)
  if not file.uncertain then
    return revert()
  end
  local effect = file.diff.created and 'Delete it' or 'Revert it'
  local choices =
    { { label = 'Keep it' }, { label = effect, detail = '/redo or /recover brings it back', run = revert } }
  pick(file.diff.path .. ' may be your own change', choices, function(choice)
    if choice.run then
      choice.run()
    end
  end)
end

---@param chat agentls.Chat
---@param path? string The file to start on.
function M.show(chat, path)
  chat:call('session/changes', {}, function(result)
    if #result.files == 0 then
      return notify.info('this session has changed no file')
    end
    local view ---@type agentls.DiffView
    ---@param whole boolean
    local function revert(whole)
      local place = view:place()
      confirm(view:file(), function()
        chat:call('session/revert', { path = place.path, line = not whole and place.line or nil }, function()
          view:close()
          M.show(chat, place.path)
        end)
      end)
    end
    view = Diff.open(chat, result.files, {
      label = 'now',
      hints = 'gf edit · ' .. config.hints('revert', 'revert_file'),
      first = path,
      keys = {
        revert = function()
          revert(false)
        end,
        revert_file = function()
          revert(true)
        end,
      },
    })
  end)
end

return M
