-- Times the opening of the list of tasks, and the CPU time that one refresh takes from typing.
local function median(run)
  local times = {}
  for i = 1, 21 do
    times[i] = run()
  end
  table.sort(times)
  return times[11]
end

return function(count)
  local board
  local open = median(function()
    local began = vim.uv.hrtime()
    board = require('agentls.tasks').open()
    assert(vim.wait(10000, function()
      return #board.shown == count
    end, 1))
    vim.cmd('redraw')
    return (vim.uv.hrtime() - began) / 1e6
  end)
  local tasks = vim.tbl_map(function(row)
    return row.task
  end, board.shown)
  local refresh = median(function()
    local began = os.clock()
    board:show(tasks)
    vim.cmd('redraw')
    return (os.clock() - began) * 1000
  end)
  return { open = open, refresh = refresh }
end
