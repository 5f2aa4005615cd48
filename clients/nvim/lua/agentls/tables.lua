-- Lays out a reply's markdown tables, whose rows are unreadable once they wrap.
local M = {}

---@param line string
---@return string[]
local function cells_of(line)
  local bare = vim.trim(line):gsub('\\|', '\0'):gsub('^|', ''):gsub('|$', '')
  return vim.tbl_map(function(cell)
    return (vim.trim(cell):gsub('%z', '\\|'))
  end, vim.split(bare, '|', { plain = true }))
end

--- Reports whether a line is the one of dashes below a table's headings.
---@param line string?
---@return boolean
local function is_rule(line)
  return line ~= nil
    and line:find('^[ |:-]*|[ |:-]*$') ~= nil
    and vim.iter(cells_of(line)):all(function(cell)
      return cell:find('^:?%-+:?$') ~= nil
    end)
end

--- Returns the table with its columns aligned, which is still markdown.
---@param rows string[][] The second is the rule.
---@return string[]
local function aligned(rows)
  local lines = {}
  for column, rule in ipairs(rows[2]) do
    local width = 3
    for i, row in ipairs(rows) do
      width = math.max(width, i ~= 2 and vim.fn.strwidth(row[column] or '') or 0)
    end
    for i, row in ipairs(rows) do
      local cell = i == 2 and rule:sub(1, 1) .. ('-'):rep(width - 2) .. rule:sub(-1) or row[column] or ''
      local padding = (' '):rep(width - vim.fn.strwidth(cell))
      lines[i] = ('%s %s |'):format(lines[i] or '|', rule:find('^%-+:$') and padding .. cell or cell .. padding)
    end
  end
  return lines
end

--- Returns each row as an entry of a list, with a line for each cell.
---@param rows string[][]
---@return string[]
local function listed(rows)
  local lines = {}
  for i = 3, #rows do
    for column, heading in ipairs(rows[1]) do
      local label = heading ~= '' and heading .. ': ' or ''
      lines[#lines + 1] = (column == 1 and '- ' or '  - ') .. label .. (rows[i][column] or '')
    end
  end
  return lines
end

--- Reads the table that starts at a line, if one does. A row with a cell too many ends it, so that nothing is lost.
---@param lines string[]
---@param first integer
---@return string[][]?
local function read(lines, first)
  if not is_rule(lines[first + 1]) or #cells_of(lines[first]) ~= #cells_of(lines[first + 1]) then
    return nil
  end
  local rows = { cells_of(lines[first]) }
  for i = first + 1, #lines do
    local cells = cells_of(lines[i])
    if not lines[i]:find('|', 1, true) or #cells > #rows[1] then
      break
    end
    rows[#rows + 1] = cells
  end
  return rows
end

--- Returns lines whose tables fit a width.
---@param lines string[]
---@param fenced table<integer, true?> The lines that are code.
---@param width integer
---@return string[] lines
---@return boolean found
function M.fit(lines, fenced, width)
  local fitted, found, i = {}, false, 1
  while lines[i] do
    local rows = not fenced[i] and read(lines, i)
    local drawn = rows and aligned(rows) or { lines[i] }
    if rows and #rows > 2 and vim.fn.strwidth(drawn[1]) > width then
      drawn = listed(rows)
    end
    vim.list_extend(fitted, drawn)
    found = found or not not rows
    i = i + (rows and #rows or 1)
  end
  return fitted, found
end

return M
