CONDA_PACKAGES += ripgrep=15.2.0

# OpenAI's own applyDiff, which session/patch is compared with.
PATCH_PACKAGE := @openai/agents-core@0.20.0

.PHONY: patch-tools
tools:: patch-tools

patch-tools:
	@test "$$(cat "$(TOOLS)/patch/installed" 2>/dev/null)" = "$(PATCH_PACKAGE)" || { set -ex; mkdir -p "$(TOOLS)/patch"; \
		npm install --prefix "$(TOOLS)/patch" --ignore-scripts --save-exact --omit=optional --no-audit --no-fund $(PATCH_PACKAGE); \
		echo "$(PATCH_PACKAGE)" > "$(TOOLS)/patch/installed"; }

.PHONY: bench-search
bench:: bench-search

bench-search:
	CGO_ENABLED=0 go test -run '^$$' -bench LargeTree -benchtime 5x ./providers/native/tools

.PHONY: bench-sandbox
bench:: bench-sandbox

bench-sandbox:
	CGO_ENABLED=0 go test -run '^$$' -bench Sandbox -benchtime 1x ./session
APT_PACKAGES += poppler-utils
