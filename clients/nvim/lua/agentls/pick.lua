local render = require('agentls.render')

--- Asks for one of some entries, through whatever picker the person has set up.
---@generic T
---@param prompt string
---@param entries T[] Each has a label, and may have a detail or be current.
---@param done fun(entry: T) Not called if the person cancels.
return function(prompt, entries, done)
  vim.ui.select(entries, {
    prompt = render.one_line(prompt),
    kind = 'agentls',
    format_item = function(entry)
      local label = entry.label .. (entry.current and ' (current)' or '')
      return render.one_line(entry.detail and label .. ' · ' .. entry.detail or label)
    end,
  }, function(entry)
    if entry then
      done(entry)
    end
  end)
end
