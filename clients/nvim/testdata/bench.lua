-- Times updates to an open pane that already shows some items, without and with the redraw.
-- The times are Neovim's CPU time, so that other work on the machine does not count.
local PARAGRAPH = 'The **handler** in `server/chat.go:42` checks its params and passes them on to the session.\n\n'
local OUTPUT = ('ok  \tagentls/session\t0.1s\n'):rep(12)

local function item(id, kind, text, status)
  local tool = kind == 'tool' and { name = 'shell', kind = 'command', title = 'go test ./...' } or nil
  return { id = id, kind = kind, text = text, status = status, turnId = 't', tool = tool }
end

local function history(count)
  local items = {}
  for i = 1, count do
    local kind = ({ 'user', 'tool', 'assistant' })[i % 3 + 1]
    items[i] = item('old' .. i, kind, kind == 'tool' and OUTPUT or PARAGRAPH:rep(kind == 'user' and 1 or 3), 'done')
  end
  return items
end

-- A turn's changes: a prompt, a command with live output, and a reply in small pieces.
local function turn(n, changes)
  local function put(...)
    changes[#changes + 1] = { type = 'item', item = item(...) }
  end
  local function stream(id, kind, text)
    put(id, kind, '', 'running')
    for piece in text:gmatch('.' .. ('.?'):rep(24)) do
      changes[#changes + 1] = { type = 'append', itemId = id, text = piece }
    end
    put(id, kind, text, 'done')
  end
  put('u' .. n, 'user', 'go on', 'done')
  stream('t' .. n, 'tool', OUTPUT)
  stream('a' .. n, 'assistant', PARAGRAPH:rep(10))
end

local function p95(times)
  table.sort(times)
  return times[math.ceil(#times * 0.95)] * 1000
end

return function(count)
  local chat = require('agentls.pane').peek()
  chat.state.items = history(count)
  chat:draw()
  vim.cmd('redraw')
  local changes, applying, drawing = {}, {}, {}
  for n = 1, 30 do
    turn(n, changes)
  end
  for seq, change in ipairs(changes) do
    local began = os.clock()
    chat:update({ sessionId = chat.id, seq = seq, changes = { change } })
    applying[seq] = os.clock() - began
    vim.cmd('redraw')
    drawing[seq] = os.clock() - began
  end
  local began = os.clock()
  vim.cmd('Agentls toggle')
  vim.cmd('Agentls toggle')
  vim.cmd('redraw')
  return { apply = p95(applying), redraw = p95(drawing), toggle = (os.clock() - began) * 1000 }
end
