-- Runs the vectors that every client's reducer and publisher must pass, and returns how many ran.
local Publisher = require('agentls.publisher')
local reducer = require('agentls.reducer')

local function same(want, got, name)
  assert(vim.deep_equal(want, got), ('%s: want %s, got %s'):format(name, vim.inspect(want), vim.inspect(got)))
end

local function take(publisher, step, name)
  local draft = { text = step.text, version = step.version, cursor = 0, attachments = {} }
  local plain = { flush = 'flush', wait = 'pause_over', fail = 'failed', release = 'release' }
  local action = step['do']
  if action == 'edit' then
    publisher:edit(step.text, 0, step.attachments or {})
  elseif action == 'ack' then
    publisher:acknowledged(step.version)
  elseif action == 'submit' then
    publisher:submit({ text = step.text, force = step.force })
  elseif action == 'submitAnswered' then
    local back = publisher:answered(publisher:unsent()[1], not step.failed and { switchTo = step.switchTo } or nil)
    same(step.returns, back and back.text, name)
  elseif action == 'handOver' then
    local moves = vim.tbl_map(function(prompt)
      return prompt.text
    end, publisher:hand_over())
    same(step.moves, moves, name)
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
      local prompts = {}
      for prompt in publisher.next_prompt, publisher do
        table.insert(prompts, { draftSeq = prompt.draftSeq, text = prompt.text })
      end
      same(step.prompts or {}, prompts, name)
      local sent = publisher:next_draft()
      if sent then
        sent.cursor = nil
        sent.attachments = sent.attachments and #sent.attachments > 0 and sent.attachments or nil
      end
      same(step.sends, sent, name)
    end
  end
  return math.min(#vectors.reducer, #vectors.publisher)
end
