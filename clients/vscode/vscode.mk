# The tests in real VS Code are Go tests, in clients/vscode/test.

APT_PACKAGES += chromium chromium-headless-shell fonts-dejavu-core procps

VSCODE_NPM = $(call need,clients/vscode/node_modules/.bin/tsc,cd clients/vscode && npm $(1))

# code-server has a prefix of its own, because it brings its own Node.
tools::
	cd clients/vscode && npm ci --no-audit --no-fund
	test -d "$(TOOLS)/code-server/share/code-server" || micromamba create --yes --quiet \
		--prefix "$(TOOLS)/code-server" --override-channels --channel conda-forge code-server=4.114.0

lint::
	@$(call VSCODE_NPM,run --silent lint)

test::
	@$(call VSCODE_NPM,--silent test)

.PHONY: bench-vscode
bench:: bench-vscode
bench-vscode:
	CGO_ENABLED=0 go test -run='^$$' -bench=. -benchtime=1x -timeout=20m ./clients/vscode/test
