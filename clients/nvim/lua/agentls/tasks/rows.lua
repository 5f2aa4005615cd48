-- The order of a board's rows, and their text.
local render = require('agentls.render')

---@class agentls.Listed
---@field task agentls.Task
---@field gone? boolean The server lists it no longer. It only keeps other rows from taking its place.
---@field landed? boolean The person has landed it from here, and it has no more to land.

--- Text, and its highlight group without the plugin's prefix.
---@alias agentls.Cell { [1]: string, [2]: string? }

---@class agentls.Column
---@field heading string
---@field cell fun(task: agentls.Task): string?, string? Its text and its highlight.
---@field share? number The most that it takes of the window's width.

local M = {}

local states = {
  waiting = { '? waiting', 'Question' },
  failed = { '✗ failed', 'Failed' },
  ready = { '◆ ready', 'Done' },
  running = { '● running', 'Active' },
  serving = { '○ serving', 'Muted' },
  done = { '· done', 'Muted' },
}

--- The columns that tasks and attempts share.
---@type table<string, agentls.Column>
M.columns = {
  state = {
    heading = 'state',
    cell = function(task)
      local cell = states[task.state] or { task.state }
      return cell[1], cell[2]
    end,
  },
  lines = {
    heading = 'lines',
    cell = function(task)
      return task.changed and ('+%d -%d'):format(task.changed.added or 0, task.changed.removed or 0)
    end,
  },
  cost = {
    heading = 'cost',
    cell = function(task)
      local cost = vim.tbl_get(task.session, 'usage', 'cost')
      return cost and (cost < 0.01 and '<$0.01' or ('$%.2f'):format(cost))
    end,
  },
  doing = {
    heading = 'doing',
    cell = function(task)
      return task.doing, task.state == 'waiting' and 'Question' or 'Muted'
    end,
  },
}

--- Leaves each row where it is, and puts new tasks last.
---@param shown agentls.Listed[]
---@param tasks agentls.Task[]
---@return agentls.Listed[]
function M.in_place(shown, tasks)
  local listed, places = {}, {}
  for i, row in ipairs(shown) do
    listed[i], places[row.task.session.id] = { task = row.task, gone = true, landed = row.landed }, i
  end
  for _, task in ipairs(tasks) do
    local place = places[task.session.id] or #listed + 1
    listed[place] = { task = task, landed = listed[place] and listed[place].landed and not task.canLand }
  end
  return listed
end

--- Takes the server's order. The cursor's row stays, so that the cursor never comes to rest on another task.
---@param tasks agentls.Task[]
---@param pointed? agentls.Listed
---@return agentls.Listed[]
function M.in_order(tasks, pointed)
  local listed = M.in_place({}, tasks)
  local gone = pointed
    and not vim.iter(tasks):any(function(task)
      return task.session.id == pointed.task.session.id
    end)
  listed[#listed + 1] = gone and pointed and { task = pointed.task, gone = true, landed = pointed.landed } or nil
  return listed
end

---@param row agentls.Listed
---@param column agentls.Column
---@return string? text
---@return string? group
local function cell_of(row, column)
  if not row.gone then
    return column.cell(row.task)
  elseif column == M.columns.state then
    return row.landed and '· landed' or '· ended', 'Muted'
  end
  return column ~= M.columns.doing and column.cell(row.task) or nil, 'Muted'
end

--- Returns the headings and the rows as lines of aligned cells. A column with nothing in it is left out.
---@param listed agentls.Listed[]
---@param columns agentls.Column[]
---@param width integer
---@return agentls.Cell[][]
function M.table(listed, columns, width)
  local lines = {}
  for i = 1, #listed + 1 do
    lines[i] = {}
  end
  for _, column in ipairs(columns) do
    local cells, widest = { { column.heading, 'Heading' } }, 0
    for i, row in ipairs(listed) do
      local text, group = cell_of(row, column)
      text = render.fit(text or '', math.floor(width * (column.share or 1)))
      cells[i + 1], widest = { text, group }, math.max(widest, vim.fn.strwidth(text))
    end
    for i, cell in ipairs(widest > 0 and cells or {}) do
      local padding = math.max(widest, #column.heading) + 1 - vim.fn.strwidth(cell[1])
      table.insert(lines[i], { ' ' .. cell[1] .. (' '):rep(padding), cell[2] })
    end
  end
  return lines
end

---@param cells agentls.Cell[]
---@return string
function M.text(cells)
  return vim.iter(cells):fold('', function(text, cell)
    return text .. cell[1]
  end)
end

return M
