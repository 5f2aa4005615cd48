-- Runs the vectors that every client's reducer and publisher must pass, and returns how many ran.
local Publisher = require('agentls.publisher')
local reducer = require('agentls.reducer')

local function same(want, got, name)
  assert(vim.deep_equal(want, got), ('%s: want %s, got %s'):format(name, vim.inspect(want), vim.inspect(got)))
end

local function take(publisher, step, name)
  local draft = { text = step.text, version = step.version, cursor = 0, attachments = {} }
  local plain = { flush = 'flush', wait = 'pause_over', fail = 'failed', submitAnswered = 'submit_answered' }
  local action = step['do']
  if action == 'edit' then
    publisher:edit(step.text, 0, {})
  elseif action == 'ack' then
    publisher:acknowledged(step.version)
  elseif action == 'submit' then
    same(step.draftSeq, publisher:submit(), name)
  elseif action == 'receive' then
    same(step.replaces, publisher:receive(draft, step.own), name)
  elseif action == 'catchUp' then
    same(step.replaces, publisher:catch_up(), name)
  elseif action == 'snapshot' then
    same(step.replaces, publisher:resync(draft), name)
  else
    publisher[assert(plain[action], 'unknown step ' .. action)](publisher)
  end
end

return function(path)
  local vectors = vim.json.decode(table.concat(vim.fn.readfile(path), '\n'))
  for _, vector in ipairs(vectors.reducer) do
    for _, update in ipairs(vector.updates) do
      reducer.reduce(vector.start, update)
    end
    same(vector.want, vector.start, vector.name)
  end
  for _, vector in ipairs(vectors.publisher) do
    local publisher = Publisher.new({ seq = 0 }, vector.version)
    for i, step in ipairs(vector.steps) do
      local name = ('%s, step %d'):format(vector.name, i)
      take(publisher, step, name)
      local sent = publisher:next()
      same(step.sends, sent and { draftSeq = sent.draftSeq, text = sent.text, baseVersion = sent.baseVersion }, name)
    end
  end
  return math.min(#vectors.reducer, #vectors.publisher)
end
