-- Sees that what was typed outlasts Neovim, also when the server does not answer.
local M = {}

-- How long the exit waits for the last drafts, prompts and reviews to be taken.
local WAIT_MS = 5000

---@param chat agentls.Chat
---@return boolean
local function is_done(chat)
  local publisher = chat.composer.publisher
  local settled = publisher:settled() and #publisher:unsent() == 0 and chat.reviews:settled()
  return settled or not chat.attached and not chat.attaching
end

---@param chat agentls.Chat
---@return string[]
local function unsent(chat)
  local texts = vim.tbl_map(function(prompt)
    return prompt.text
  end, chat.composer.publisher:unsent())
  vim.list_extend(texts, chat.reviews:unheard())
  if chat:usable() and not chat.composer.publisher:settled() and chat.composer:draft():find('%S') then
    table.insert(texts, chat.composer:draft())
  end
  return texts
end

---@return string
local function unsent_file()
  return vim.fs.joinpath(vim.fn.stdpath('state') --[[@as string]], 'agentls-unsent.md')
end

---@param texts string[]
local function keep(texts)
  vim.fn.mkdir(vim.fs.dirname(unsent_file()), 'p')
  local file = assert(vim.uv.fs_open(unsent_file(), 'a', tonumber('600', 8)))
  vim.uv.fs_write(file, table.concat(texts, '\n\n') .. '\n\n')
  vim.uv.fs_close(file)
end

--- Tells of what an earlier exit has kept. At the exit itself, a message would vanish with the screen.
function M.remind()
  if vim.uv.fs_stat(unsent_file()) then
    local message = 'agentls: unsent text is in %s; delete it once read'
    vim.notify(message:format(vim.fn.fnamemodify(unsent_file(), ':~')), vim.log.levels.WARN)
  end
end

---@param chats agentls.Chat[]
function M.hand_over(chats)
  for _, chat in ipairs(chats) do
    chat.reviews:flush()
    chat.composer:flush()
  end
  local comments = package.loaded['agentls.comments.input']
  vim.wait(WAIT_MS, function()
    return vim.iter(chats):all(is_done) and (not comments or comments.settled())
  end, 5)
  local texts = vim.iter(chats):map(unsent):flatten():totable()
  vim.list_extend(texts, comments and comments.unsent() or {})
  if #texts > 0 then
    keep(texts)
  end
end

return M
