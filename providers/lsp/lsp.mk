# The real language servers that the tests use. They are kept off the PATH, so that only those tests start one.
GOPLS := gopls=0.20.0
LANGUAGE_PACKAGES := pyright@1.1.414 typescript-language-server@5.1.3 typescript@5.9.3

.PHONY: language-tools
tools:: language-tools

language-tools:
	@test "$$(cat "$(TOOLS)/languages/installed" 2>/dev/null)" = "$(GOPLS) $(LANGUAGE_PACKAGES)" || { set -ex; \
		rm -rf "$(TOOLS)/languages"; \
		micromamba create --yes --quiet --prefix "$(TOOLS)/languages" --override-channels --channel conda-forge $(GOPLS); \
		npm install --global --prefix "$(TOOLS)/languages" --ignore-scripts --no-audit --no-fund $(LANGUAGE_PACKAGES); \
		echo "$(GOPLS) $(LANGUAGE_PACKAGES)" > "$(TOOLS)/languages/installed"; }
