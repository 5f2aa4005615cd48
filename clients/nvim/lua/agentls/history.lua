-- Earlier prompts in the composer. As on the command line, what is typed narrows them.
local reducer = require('agentls.reducer')

--- A walk through the history. It loses neither the text that it started from nor an edit on the way.
---@class agentls.Walk
---@field texts string[] What was typed, then the prompts, newest first.
---@field recalled string[] The same, before any edit.
---@field index integer

local M = {}

---@param composer agentls.Composer
---@param step integer
---@return boolean walking
local function go(composer, step)
  local walk = composer.walk
  if not walk then
    return false
  end
  walk.texts[walk.index] = composer:text()
  walk.index = math.min(math.max(walk.index + step, 1), #walk.texts)
  composer:set_text(walk.texts[walk.index])
  composer.walk = walk.index > 1 and walk or nil
  return true
end

--- Goes back one prompt. In an empty composer, queued prompts come back first.
---@param chat agentls.Chat
function M.older(chat)
  local composer = chat.composer
  local typed = composer:text()
  local walk = composer.walk
  if walk and typed ~= walk.recalled[walk.index] and not M.aside(walk, typed) then
    composer.walk = nil -- Nothing is put aside, so the edited text can narrow a new walk.
  end
  if go(composer, 1) then
    return
  elseif typed == '' and vim.iter(chat.state.items):any(reducer.queued) then
    return chat:call('chat/takeBack', {}, function(unsent)
      composer:restore(unsent.unsent, unsent.attachments)
    end)
  end
  chat:call('chat/history', { query = typed }, function(result)
    if chat:usable() and not go(composer, 1) and composer:text() == typed then
      local texts = vim.list_extend({ typed }, result.prompts)
      composer.walk = { texts = texts, recalled = vim.list_slice(texts), index = 1 }
      go(composer, 1)
    end
  end)
end

---@param chat agentls.Chat
function M.newer(chat)
  go(chat.composer, -1)
end

--- Returns the text that a walk started from, unless what is shown now has all of it.
---@param walk agentls.Walk?
---@param shown string
---@return string?
function M.aside(walk, shown)
  return walk and not shown:lower():find(walk.texts[1]:lower(), 1, true) and walk.texts[1] or nil
end

--- Returns what the server is to keep. That includes the text which was put aside, so that it outlasts Neovim.
---@param walk agentls.Walk?
---@param shown string
---@return string
function M.draft(walk, shown)
  local aside = M.aside(walk, shown)
  if not aside then
    return shown
  end
  return shown == '' and aside or aside .. '\n\n' .. shown
end

return M
