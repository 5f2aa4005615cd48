-- The composer's menu for slash commands and @ files, whose entries come from the server.
local api = vim.api
local render = require('agentls.render')

local M = {}

---@return boolean
function M.selected()
  return vim.fn.pumvisible() == 1 and vim.fn.complete_info({ 'selected' }).selected >= 0
end

--- Closes the menu, and keeps the text as it stands.
function M.close()
  if vim.fn.pumvisible() == 1 then
    vim.fn.complete(vim.fn.col('.'), {})
  end
end

---@param composer agentls.Composer
---@return string?
local function up_to_caret(composer)
  if api.nvim_get_current_buf() == composer.buf and vim.fn.mode() == 'i' and not M.selected() then
    return composer:text():sub(1, composer:cursor())
  end
end

---@param text string
---@param completions agentls.Completions
local function show(text, completions)
  local typed = text:sub(completions.start + 1)
  local items = {}
  for i, choice in ipairs(completions.choices) do
    items[i] = {
      word = choice.text,
      abbr = render.one_line(choice.label),
      menu = choice.detail and render.one_line(choice.detail),
      equal = 1, -- The server has filtered them.
    }
  end
  if #items == 0 or #items == 1 and items[1].word == typed or typed:find('\n') then
    return M.close()
  end
  vim.fn.complete(vim.fn.col('.') - #typed, items)
end

---@param chat agentls.Chat
function M.enable(chat)
  local composer = chat.composer
  local asked
  api.nvim_create_autocmd({ 'TextChangedI', 'TextChangedP' }, {
    buffer = composer.buf,
    callback = function()
      local text = up_to_caret(composer)
      if not text then
        asked = composer:text():sub(1, composer:cursor()) -- What the menu has put in needs no new menu.
        return
      elseif text == asked then
        return
      end
      asked = text
      if not (text:find('^/[^\n]*$') or text:find('%f[^%s%z]@%S*$')) then
        return M.close()
      end
      if chat.attached or chat.attaching then
        chat:request('chat/complete', { text = text }, function(completions)
          if completions and up_to_caret(composer) == text then
            show(text, completions)
          end
        end)
      end
    end,
  })
end

return M
