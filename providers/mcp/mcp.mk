# The real MCP servers that the tests use. The SDK has one with OAuth.
MCP_PACKAGES := server-everything@2026.8.31 server-filesystem@2026.8.31 sdk@1.32.3

.PHONY: mcp-tools
tools:: mcp-tools

mcp-tools:
	@test "$$(cat "$(TOOLS)/mcp/installed" 2>/dev/null)" = "$(MCP_PACKAGES)" || { set -ex; mkdir -p "$(TOOLS)/mcp"; \
		npm install --prefix "$(TOOLS)/mcp" --ignore-scripts --save-exact --no-audit --no-fund $(MCP_PACKAGES:%=@modelcontextprotocol/%); \
		echo "$(MCP_PACKAGES)" > "$(TOOLS)/mcp/installed"; }
