# The Neovim plugin. Its tests are Go tests that drive Neovim, so `make test` has them already.

CONDA_PACKAGES += nvim=0.12.2 lua-language-server=3.17.1 stylua=2.5.2 selene=0.29.0
NVIM_SCRATCH := $(CURDIR)/bin/lua-check

.PHONY: lint-nvim bench-nvim
lint:: lint-nvim
bench:: bench-nvim

generate::
	@$(call need,nvim,nvim --clean --headless -c 'helptags clients/nvim/doc' -c quit)

lint-nvim:
	@$(call need,stylua,cd clients/nvim && stylua --check .)
	@$(call need,selene,cd clients/nvim && selene --quiet .)
	@$(call need,lua-language-server,cd clients/nvim && \
		VIMRUNTIME="$$(nvim --clean --headless --cmd 'lua io.write(vim.env.VIMRUNTIME)' --cmd quit)" \
		lua-language-server --check . --checklevel=Warning --configpath="$$PWD/.luarc.json" \
		--logpath="$(NVIM_SCRATCH)/log" --metapath="$(NVIM_SCRATCH)/meta")

bench-nvim: build
	AGENTLS_TEST_BINARY="$(CURDIR)/bin/agentls" CGO_ENABLED=0 go test -run '^$$' -bench . -benchtime 1x ./clients/nvim
