local M = {}

local links = {
  Active = 'DiagnosticWarn',
  Added = 'Added',
  Aside = 'DiagnosticHint',
  Asked = 'agentlsPrompt',
  Bold = '@markup.strong',
  Bullet = '@markup.list',
  Choice = 'Function',
  Code = 'String',
  Command = 'String',
  Comment = 'DiagnosticInfo',
  Done = 'DiagnosticOk',
  Error = 'DiagnosticError',
  Failed = 'DiagnosticError',
  Fence = 'Comment',
  Finding = 'DiagnosticWarn',
  Folded = 'agentlsTool',
  Heading = 'Title',
  Hunk = 'Comment',
  Keys = 'Comment',
  Link = 'Underlined',
  Muted = 'Comment',
  Number = 'LineNr',
  Outside = 'DiagnosticWarn',
  Prompt = 'Identifier',
  Question = 'DiagnosticWarn',
  Quote = 'Comment',
  Removed = 'Removed',
  Rewriting = 'DiffChange',
  Summary = 'Comment',
  ToolName = 'Statement',
  Warning = 'DiagnosticWarn',
}

function M.define()
  for name, link in pairs(links) do
    vim.api.nvim_set_hl(0, 'agentls' .. name, { link = link, default = true })
  end
  -- A camera needs black on white, whatever the colour scheme.
  vim.api.nvim_set_hl(0, 'agentlsQr', { fg = '#000000', bg = '#ffffff', ctermfg = 16, ctermbg = 231, default = true })
end

---@param buf integer
---@param language string
local function load_syntax(buf, language)
  local filetype = vim.filetype.match({ filename = 'code.' .. language }) or language
  local file = 'syntax/' .. filetype .. '.vim'
  if not vim.api.nvim_buf_is_loaded(buf) or #vim.api.nvim_get_runtime_file(file, false) == 0 then
    return
  end
  vim.api.nvim_buf_call(buf, function()
    vim.b.current_syntax = nil
    vim.cmd(('silent! syntax include @agentls_%s %s'):format(language, file))
    vim.b.current_syntax = 'agentls'
    local fences = ([[start=/^ *\z(```\+\)%s\s*$/ end=/^ *\z1`*\s*$/]]):format(language)
    local inside = 'keepend contains=@agentls_' .. language
    vim.cmd(('syntax region agentlsFenced matchgroup=agentlsFence %s %s'):format(fences, inside))
    -- The language's own rules for synchronising would apply to the whole transcript.
    vim.cmd('syntax sync clear | syntax sync match agentlsSync grouphere NONE /^[❯✓✗] /')
  end)
end

--- Colours the code fences among some lines, by loading each language's syntax once.
---@param buf integer
---@param lines string[]
function M.fences(buf, lines)
  for _, line in ipairs(lines) do
    local language = line:match('^ *```+(%w+)%s*$')
    local loaded = language and (vim.b[buf].agentls_languages or {})
    if loaded and not loaded[language] and vim.bo[buf].syntax == 'agentls' then
      loaded[language] = true
      vim.b[buf].agentls_languages = loaded
      -- A syntax file takes milliseconds to load, which the text need not wait for.
      vim.schedule(function()
        load_syntax(buf, language)
      end)
    end
  end
end

return M
