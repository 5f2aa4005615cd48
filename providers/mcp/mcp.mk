# The real MCP servers that the tests use.
MCP_SERVERS := everything filesystem
MCP_VERSION := 2026.8.31

.PHONY: mcp-tools
tools:: mcp-tools

mcp-tools:
	@test "$$(cat "$(TOOLS)/mcp/installed" 2>/dev/null)" = "$(MCP_SERVERS) $(MCP_VERSION)" || { set -ex; mkdir -p "$(TOOLS)/mcp"; \
		npm install --prefix "$(TOOLS)/mcp" --ignore-scripts --save-exact --no-audit --no-fund \
			$(MCP_SERVERS:%=@modelcontextprotocol/server-%@$(MCP_VERSION)); \
		echo "$(MCP_SERVERS) $(MCP_VERSION)" > "$(TOOLS)/mcp/installed"; }
