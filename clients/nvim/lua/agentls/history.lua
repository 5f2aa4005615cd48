-- Earlier prompts in the composer. As on the command line, what is typed narrows them.
local reducer = require('agentls.reducer')

local M = {}

--- The walk in progress: what was typed, then the prompts, newest first.
---@type { buf: integer, texts: string[], index: integer }?
local walk

---@param composer agentls.Composer
---@param step integer
---@return boolean walking
local function go(composer, step)
  if not walk or walk.buf ~= composer.buf or walk.texts[walk.index] ~= composer:text() then
    return false
  end
  walk.index = math.min(math.max(walk.index + step, 1), #walk.texts)
  composer:set_text(walk.texts[walk.index])
  walk = walk.index > 1 and walk or nil
  return true
end

--- Goes back one prompt. In an empty composer, queued prompts come back first.
---@param chat agentls.Chat
function M.older(chat)
  local composer = chat.composer
  local typed = composer:text()
  if go(composer, 1) then
    return
  elseif typed == '' and vim.iter(chat.state.items):any(reducer.queued) then
    return chat:call('chat/takeBack', {}, function(unsent)
      composer:restore(unsent.unsent, unsent.attachments)
    end)
  end
  chat:call('chat/history', { query = typed }, function(result)
    if chat:usable() and not go(composer, 1) then
      walk = { buf = composer.buf, texts = { typed, unpack(result.prompts) }, index = 1 }
      go(composer, 1)
    end
  end)
end

---@param chat agentls.Chat
function M.newer(chat)
  go(chat.composer, -1)
end

return M
