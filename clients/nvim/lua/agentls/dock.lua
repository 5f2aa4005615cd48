-- The rows above and below a transcript's items. Enter acts on those that start with ▸.
local approval = require('agentls.approval')
local autofix = require('agentls.autofix')
local chord = require('agentls.chord')
local config = require('agentls.config')
local reducer = require('agentls.reducer')
local render = require('agentls.render')
local setup = require('agentls.setup')

local M = {}

---@param label string
---@param run function
---@return agentls.Row
local function choice(label, run)
  return { text = '  ▸ ' .. render.one_line(label), run = run }
end

---@param chat agentls.Chat
local function show_earlier(chat)
  local state, buf = chat.state, chat.transcript.buf
  local oldest = state.items[1]
  chat:call('session/items', { before = oldest.id }, function(page)
    if state.items[1] ~= oldest or not chat:usable() then
      return
    end
    local count = vim.api.nvim_buf_line_count(buf)
    state.items, state.hasMore = vim.list_extend(page.items, state.items), page.hasMore
    chat:draw()
    if vim.api.nvim_get_current_buf() == buf then
      vim.api.nvim_win_set_cursor(0, { vim.api.nvim_buf_line_count(buf) - count + 1, 0 })
    end
  end)
end

---@param chat agentls.Chat
---@return agentls.Row[]
function M.head(chat)
  if chat.state.hasMore then
    return {
      choice('Show earlier messages', function()
        show_earlier(chat)
      end),
    }
  end
  local session = chat.state.session
  return {
    { text = '· agentls in ' .. render.one_line(vim.fn.fnamemodify(session.cwd, ':~')) },
    session.startedBy and choice('Open the session that started this one', function()
      require('agentls.prompt').send(chat, '/sessions ' .. session.startedBy, {})
    end),
  }
end

---@param chat agentls.Chat
---@param rows agentls.Row[]
local function add_warnings(chat, rows)
  for _, warning in ipairs(chat.state.session.warnings or {}) do
    vim.list_extend(rows, { { text = '' }, { text = '⚠ ' .. render.one_line(warning.message) } })
    rows[#rows + 1] = warning.remedy
      and choice(warning.remedy, function()
        setup.show(chat, warning.reason)
      end)
  end
end

---@param chat agentls.Chat
---@param rows agentls.Row[]
local function add_queue(chat, rows)
  local gap = { text = '' } ---@type agentls.Row?
  for _, item in ipairs(chat.state.items) do
    if reducer.queued(item) then
      local label = item.delivery == 'steer' and 'steering' or 'queued'
      local attached = table.concat(vim.tbl_map(render.attachment, item.attachments or {}), ', ')
      local text = item.text:find('%S') and item.text or attached
      rows[#rows + 1] = gap
      gap = nil
      rows[#rows + 1] = {
        text = ('… %s: %s'):format(label, vim.fn.strcharpart(render.one_line(text:sub(1, 800)), 0, 200)),
        run = function()
          chat:call('chat/takeBack', { itemId = item.id }, function(unsent)
            chat.composer:restore(unsent.unsent, unsent.attachments)
          end)
        end,
      }
    end
  end
end

---@param chat agentls.Chat
---@param rows agentls.Row[]
local function add_failure(chat, rows)
  local failure = chat.state.session.status == 'idle' and autofix.failure(chat)
  if failure then
    local command = vim.fn.strcharpart(render.command_line(failure.command), 0, 200)
    vim.list_extend(rows, {
      { text = '' },
      { text = ('‼ exit %d in the terminal: %s'):format(failure.exitCode, command) },
      choice('Fix it', function()
        require('agentls.command').subcommands.fix({})
      end),
    })
  end
end

--- Offers to go on from the latest turn, if that failed or was cancelled.
---@param chat agentls.Chat
---@param rows agentls.Row[]
local function add_retry(chat, rows)
  if chat.state.session.status ~= 'idle' then
    return
  end
  local items = chat.state.items
  for i = #items, 1, -1 do
    if items[i].kind == 'user' then
      return
    elseif items[i].retryable then
      rows[#rows + 1] = choice('Retry', function()
        require('agentls.command').subcommands.retry({})
      end)
      return
    end
  end
end

--- Names the keys that allow with an answer, once they count.
---@param chat agentls.Chat
---@param key? agentls.AnswerKey
---@param typing? boolean
---@return string
local function allowing_keys(chat, key, typing)
  local keys, named = config.options.keys, {}
  if key == 'allow' then
    named[#named + 1] = keys.allow or nil
    named[#named + 1] = typing and keys.allow_typing and keys.allow_typing .. ' while typing' or nil
  elseif key == 'allowEdits' then
    named[1] = keys.allow_edits or nil
  end
  return chord.armed(chat) and #named > 0 and '  ' .. table.concat(named, ', or ') or ''
end

--- Names the other keys, which count at once.
---@param asked agentls.Approval
---@return string
local function hints(asked)
  local named = {}
  for _, row in ipairs(asked.answers or {}) do
    local key = (row.key == 'insert' or row.key == 'deny') and config.options.keys[row.key]
    named[#named + 1] = key and key .. ' ' .. row.hint or nil
  end
  local others = config.hints('answer', asked.diffs and 'review')
  named[#named + 1] = others ~= '' and others or nil
  return table.concat(named, ' · ')
end

--- Draws the edit as its review has it. Where there are hunks to choose from, each has a box to tick.
---@param chat agentls.Chat
---@param asked agentls.Approval
---@param rows agentls.Row[]
local function add_diffs(chat, asked, rows)
  local review = chat.reviews:of(asked)
  local diffs = review:amended() and { review:amended() } or asked.diffs or {}
  local lines = render.diffs(diffs, #diffs > 1 or diffs[1] and diffs[1].path ~= asked.path)
  local function starts_hunk(line)
    return vim.startswith(line, '\t@@ ')
  end
  local count, seen = #vim.tbl_filter(starts_hunk, lines), 0
  local boxed = asked.revisable and (count > 1 or #review:unticked() > 0)
  local function open()
    approval.review(chat, asked)
  end
  rows[#rows + 1] = review:amended() and { text = '✎ As you amended it', run = open } or nil
  local left_out = false
  for _, line in ipairs(lines) do
    if boxed and starts_hunk(line) then
      local hunk = seen
      seen = seen + 1
      left_out = vim.list_contains(review:unticked(), hunk)
      local name = diffs[1].cut and seen or ('%d of %d'):format(seen, count)
      local label = (left_out and '[ ] hunk %s, left out' or '[x] hunk %s'):format(name)
      rows[#rows + 1] = choice(label, function()
        review:toggle(hunk)
        chat:draw()
      end)
    end
    -- The syntax colours no line that starts with two tabs.
    rows[#rows + 1] = { text = left_out and '\t' .. line or line, run = open }
  end
end

--- The question comes after the diff, so that it is in view however long that is.
---@param chat agentls.Chat
---@param asked agentls.Approval
---@param typing? boolean A composer is at hand.
---@return agentls.Row[]
function M.card(chat, asked, typing)
  local rows = {}
  add_diffs(chat, asked, rows)
  rows[#rows + 1] = { text = '' }
  for _, line in ipairs(asked.command and render.split(asked.command) or {}) do
    rows[#rows + 1] = { text = '$ ' .. line }
  end
  for _, line in ipairs(render.split(asked.heading or asked.title)) do
    rows[#rows + 1] = { text = '? ' .. line }
  end
  rows[#rows + 1] = asked.reason and { text = '⚠ ' .. render.one_line(asked.reason) }
  for _, row in ipairs(rows) do
    row.asks = true
  end
  for _, answer in ipairs(approval.answers(chat, asked)) do
    rows[#rows + 1] = choice(answer.label .. allowing_keys(chat, answer.key, typing), answer.give)
    rows[#rows].allows = answer.allows
  end
  local note = chat.reviews:of(asked):note()
  for _, line in ipairs(note ~= '' and render.split(note) or {}) do
    rows[#rows + 1] = { text = '✎ ' .. line }
  end
  local more = #chat.state.approvals - 1
  rows[#rows + 1] = { text = '\t' .. hints(asked) .. (more > 0 and (' · %d more'):format(more) or '') }
  return rows
end

---@param chat agentls.Chat
---@return agentls.Row[]
function M.rows(chat)
  local rows = {}
  add_retry(chat, rows)
  add_warnings(chat, rows)
  add_failure(chat, rows)
  add_queue(chat, rows)
  if chat.state.approvals[1] then
    vim.list_extend(rows, M.card(chat, chat.state.approvals[1], true))
  end
  return rows
end

return M
