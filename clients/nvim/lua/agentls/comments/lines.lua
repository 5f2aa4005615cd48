-- Finds a line of one text of a file in another: a diff's sides, and the file as it is now.
local api = vim.api
local render = require('agentls.render')

local M = {}

---@diagnostic disable-next-line: deprecated
local diff = vim.text.diff or vim.diff -- Neovim 0.11 has only the second.

--- Returns a file's name in the one form that all names of it share.
---@param path string
---@return string
function M.canonical(path)
  return vim.fs.normalize(vim.uv.fs_realpath(path) or path, { expand_env = false })
end

---@param text string
---@return string[]
function M.of(text)
  return render.split((text:gsub('^\239\187\191', ''):gsub('\r?\n$', '')))
end

--- Returns a file's lines as the server counts them: those of its buffer, or else those on disk.
---@param path string
---@return string[]
function M.now(path)
  path = M.canonical(path)
  for _, buf in ipairs(api.nvim_list_bufs()) do
    if api.nvim_buf_is_loaded(buf) and vim.bo[buf].modified and M.canonical(api.nvim_buf_get_name(buf)) == path then
      return api.nvim_buf_get_lines(buf, 0, -1, true)
    end
  end
  return vim.fn.filereadable(path) == 1 and vim.fn.readfile(path) or {}
end

--- Returns a function from a line of one text to its place in the other. A line that has changed gets one nearby.
---@param from string[]
---@param to string[]
---@return fun(line: integer): integer, boolean The place, and whether the line is the same there.
function M.mapping(from, to)
  local options = { result_type = 'indices', ignore_cr_at_eol = true }
  local hunks = diff(table.concat(from, '\n') .. '\n', table.concat(to, '\n') .. '\n', options)
  ---@cast hunks integer[][]
  return function(line)
    local shift = 0
    for _, hunk in ipairs(hunks) do
      local start, count, new_start, new_count = unpack(hunk)
      if line < start or line == start and count == 0 then
        break
      elseif line < start + count then
        return math.max(new_start + math.min(line - start, math.max(new_count - 1, 0)), 1), false
      end
      shift = shift + new_count - count
    end
    return line + shift, true
  end
end

--- Returns the start of the run of lines that equals a quote and lies nearest to a line.
---@param lines string[]
---@param quote string[]
---@param near integer
---@return integer?
function M.nearest(lines, quote, near)
  local best
  for start, line in ipairs(lines) do
    local equal = line == quote[1] and vim.deep_equal(vim.list_slice(lines, start, start + #quote - 1), quote)
    if equal and (not best or math.abs(start - near) < math.abs(best - near)) then
      best = start
    end
  end
  return best
end

return M
