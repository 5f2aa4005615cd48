-- The tests' init file. It records messages, holds pickers until a test answers them, and reads the pane.
vim.o.swapfile, vim.o.columns, vim.o.lines = false, 140, 40

vim.opt.shortmess:append('I')

local T = { notes = {} }
-- selene: allow(global_usage)
_G.T = T

vim.notify = function(message)
  table.insert(T.notes, message)
end

vim.ui.select = function(entries, options, done)
  T.labels = vim.tbl_map(options.format_item or tostring, entries)
  T.choose = function(part)
    for i, label in ipairs(T.labels) do
      if label:find(part, 1, true) then
        T.labels = nil
        return done(entries[i], i)
      end
    end
    error(part .. ' is not among ' .. vim.inspect(T.labels))
  end
end

vim.ui.input = function(_, done)
  done(T.input)
end

function T.text(buf)
  return table.concat(vim.api.nvim_buf_get_lines(buf or 0, 0, -1, true), '\n')
end

function T.chat()
  return require('agentls.pane').peek()
end

function T.window(part)
  return vim.fn.bufwinid(T.chat()[part].buf)
end

function T.transcript()
  return T.chat() and T.text(T.chat().transcript.buf) or ''
end

function T.prompt()
  return T.text(T.chat().composer.buf)
end

function T.status()
  return require('agentls').status():match('^%a*')
end

-- Returns the nth terminal's buffer.
function T.terminal(n)
  return vim
    .iter(vim.api.nvim_list_bufs())
    :filter(function(buf)
      return vim.bo[buf].buftype == 'terminal'
    end)
    :nth(n or 1)
end

function T.screen()
  vim.cmd('redraw')
  local rows = {}
  for row = 1, vim.o.lines do
    local cells = {}
    for column = 1, vim.o.columns do
      cells[column] = vim.fn.screenstring(row, column)
    end
    rows[row] = table.concat(cells)
  end
  return table.concat(rows, '\n')
end

-- Puts the cursor on some text of the transcript.
function T.point(text)
  vim.api.nvim_set_current_win(T.window('transcript'))
  vim.cmd('stopinsert | normal! G')
  assert(vim.fn.search('\\V' .. text, 'b') > 0, text .. ' is not in the transcript')
end

-- Starts a language server that reports an error, a moment later, on each line that holds BAD.
function T.start_linter()
  vim.lsp.start({
    name = 'linter',
    cmd = function(dispatchers)
      local function lint(uri)
        local found = {}
        for i, line in ipairs(vim.api.nvim_buf_get_lines(vim.uri_to_bufnr(uri), 0, -1, true)) do
          local at = { line = i - 1, character = 0 }
          found[#found + 1] = line:find('BAD')
            and { range = { start = at, ['end'] = at }, severity = 1, message = line .. ' is wrong' }
        end
        dispatchers.notification('textDocument/publishDiagnostics', { uri = uri, diagnostics = found })
      end
      return {
        request = function(method, _, done)
          done(nil, method == 'initialize' and { capabilities = { textDocumentSync = 1 } } or nil)
          return true, 1
        end,
        notify = function(_, params)
          if params and params.textDocument then
            vim.defer_fn(function()
              lint(params.textDocument.uri)
            end, 50)
          end
          return true
        end,
        is_closing = function() end,
        terminate = function() end,
      }
    end,
  })
end

function T.run(code)
  local ok, result = pcall(assert(loadstring('return ' .. code) or loadstring(code)))
  return vim.json.encode({ result = result, fault = not ok and tostring(result) or '' })
end
