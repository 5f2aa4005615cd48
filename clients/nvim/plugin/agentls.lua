-- This runs at Neovim's start, so it loads nothing.
if vim.g.loaded_agentls then
  return
end
vim.g.loaded_agentls = true

vim.api.nvim_create_user_command('Agentls', function(call)
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.notify('agentls: the plugin needs Neovim 0.11 or later', vim.log.levels.ERROR)
  end
  require('agentls.command').run(call)
end, {
  desc = 'Work with a coding agent',
  nargs = '*',
  range = true,
  complete = function(word, line, column)
    return require('agentls.command').complete(word, line:sub(1, column))
  end,
})

vim.api.nvim_create_autocmd('TermOpen', {
  group = vim.api.nvim_create_augroup('agentls', {}),
  desc = 'Show the terminal to agentls',
  callback = function(event)
    if vim.fn.has('nvim-0.11') == 1 and require('agentls.config').options.terminals then
      require('agentls.terminals').adopt(event.buf)
    end
  end,
})

vim.api.nvim_create_autocmd('SessionLoadPost', {
  group = 'agentls',
  pattern = 'agentls://*',
  desc = 'Close the empty windows that a session restores for a pane or a diff',
  callback = vim.schedule_wrap(function()
    require('agentls.scratch').drop_restored()
  end),
})

if vim.fn.has('nvim-0.12') == 1 then
  local probed = false
  vim.api.nvim_create_autocmd('InsertEnter', {
    group = 'agentls',
    desc = 'Start the server if inline completion is on',
    callback = function(event)
      if not probed and vim.bo[event.buf].buftype == '' and event.file ~= '' then
        probed = true
        require('agentls.inline').probe()
      end
    end,
  })
  vim.api.nvim_create_autocmd('BufWritePost', {
    group = 'agentls',
    pattern = '*agentls/config.*',
    desc = 'See whether inline completion has been turned on',
    callback = function()
      probed = false
    end,
  })
end

local names = 'toggle ask add rewrite new sessions model mode changes undo redo recover retry stop web'
  .. ' insert deny answer review terminal fix tasks attempts comment edit_comment keep drop comments send_comments'
for name in names:gmatch('%S+') do
  vim.api.nvim_set_keymap('n', '<Plug>(agentls-' .. name .. ')', '<Cmd>Agentls ' .. name .. '<CR>', { noremap = true })
end
for _, name in ipairs({ 'allow', 'allow_edits' }) do
  local press = ("<Cmd>lua require('agentls.command').allow_by_key('%s')<CR>"):format(name)
  vim.api.nvim_set_keymap('n', '<Plug>(agentls-' .. name .. ')', press, { noremap = true })
end
for name in ('ask add rewrite comment keep drop'):gmatch('%a+') do
  vim.api.nvim_set_keymap(
    'x',
    '<Plug>(agentls-' .. name .. ')',
    ':Agentls ' .. name .. '<CR>',
    { noremap = true, silent = true }
  )
end
