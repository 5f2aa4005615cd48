-- The window in which a comment is written. Its text is kept until the server has it.
local api = vim.api
local config = require('agentls.config')
local notify = require('agentls.notify')

local M = {}

local HEIGHT, MAX_WIDTH = 3, 72

--- The texts that the server does not have, oldest first. Each is offered again when its subject is.
---@type { subject: string, text: string, sending?: boolean }[]
local unsent = {}
--- Returns the text of the window that is open.
---@type (fun(): string?)?
local typed

--- Returns all that Neovim's exit would lose.
---@return string[]
function M.unsent()
  local texts = vim.tbl_map(function(entry)
    return entry.text
  end, unsent)
  texts[#texts + 1] = typed and typed()
  return texts
end

---@return boolean
function M.settled()
  return not vim.iter(unsent):any(function(entry)
    return entry.sending
  end)
end

---@param subject string
---@return string?
local function take(subject)
  for i, entry in ipairs(unsent) do
    if entry.subject == subject and not entry.sending then
      return table.remove(unsent, i).text
    end
  end
end

---@class agentls.CommentInput
---@field title string
---@field subject string The id of the comment that is edited, or '' for a new one.
---@field text? string What it says so far.
---@field save fun(text: string, done: agentls.Done)

---@param input agentls.CommentInput
---@param text string
function M.save(input, text)
  local entry = { subject = input.subject, text = text, sending = true }
  table.insert(unsent, entry)
  input.save(text, function(_, failure)
    entry.sending = false
    if failure then
      entry.subject = '' -- The comment that was edited may be gone.
      notify.error(failure.message .. '; the next :Agentls comment has your text')
    else
      unsent = vim.tbl_filter(function(other)
        return other ~= entry
      end, unsent)
    end
  end)
end

---@param input agentls.CommentInput
function M.open(input)
  local buf = api.nvim_create_buf(false, true)
  vim.bo[buf].bufhidden, vim.bo[buf].modeline, vim.bo[buf].textwidth = 'wipe', false, 0
  api.nvim_buf_set_lines(buf, 0, -1, true, vim.split(take(input.subject) or input.text or '', '\n', { plain = true }))
  local fits_below = vim.fn.screenpos(0, vim.fn.line('.'), 1).row + HEIGHT + 3 <= vim.o.lines
  local origin = api.nvim_get_current_win()
  local win = api.nvim_open_win(buf, true, {
    relative = 'win',
    bufpos = { vim.fn.line('.') - 1, 0 },
    anchor = fits_below and 'NW' or 'SW',
    width = math.max(math.min(api.nvim_win_get_width(0) - 8, MAX_WIDTH), 20),
    height = HEIGHT,
    style = 'minimal',
    border = 'rounded',
    title = ' ' .. input.title .. ' ',
    footer = (' %s saves it '):format(config.options.keys.send or '<CR>'),
  })
  vim.wo[win][0].wrap, vim.wo[win][0].linebreak = true, true
  vim.bo[buf].filetype = 'agentlscomment'

  function typed()
    local text = table.concat(api.nvim_buf_get_lines(buf, 0, -1, true), '\n')
    return text:find('%S') and text ~= input.text and text or nil
  end
  local saving = false
  api.nvim_create_autocmd('BufLeave', {
    buffer = buf,
    once = true,
    callback = function()
      local text = typed and typed()
      typed = nil
      if text and saving then
        M.save(input, text)
      elseif text then
        table.insert(unsent, { subject = input.subject, text = text })
        notify.info('the comment is not saved; your text returns when you write it again')
      end
      vim.schedule(function()
        pcall(api.nvim_win_close, win, true) -- It is gone already, unless the cursor only left it.
      end)
    end,
  })
  local function close()
    vim.cmd.stopinsert()
    if api.nvim_win_is_valid(origin) then
      api.nvim_set_current_win(origin)
    end
    api.nvim_win_close(win, true)
  end
  config.map(buf, 'n', 'close', close)
  vim.keymap.set({ 'n', 'i' }, config.options.keys.send or '<CR>', function()
    saving = true
    close()
  end, { buffer = buf, desc = 'agentls: save the comment' })
  api.nvim_win_set_cursor(win, { api.nvim_buf_line_count(buf), 0 })
  vim.cmd.startinsert({ bang = true })
end

return M
