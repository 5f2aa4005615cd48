-- Has Neovim start real language servers, as a person's init file would.
local servers = {
  gopls = { cmd = { 'gopls' }, filetypes = { 'go', 'gomod' }, root_markers = { 'go.mod' } },
  pyright = { cmd = { 'pyright-langserver', '--stdio' }, filetypes = { 'python' }, root_markers = { 'go.mod' } },
  typescript = {
    cmd = { 'typescript-language-server', '--stdio' },
    filetypes = { 'typescript' },
    root_markers = { 'tsconfig.json' },
    init_options = { disableAutomaticTypingAcquisition = true },
  },
}
for name, config in pairs(servers) do
  vim.lsp.config(name, config)
  vim.lsp.enable(name)
end
