# The real agents that the tests host, and the SDK with which `agentls acp` is tested.
AGENT_PACKAGES := @agentclientprotocol/claude-agent-acp@0.101.0 @agentclientprotocol/codex-acp@2.13.0 @agentclientprotocol/sdk@2.12.1 \
	@github/copilot@1.0.102 @google/gemini-cli@0.72.0 opencode-ai@1.19.5

.PHONY: agent-tools bench-agents
tools:: agent-tools
bench:: bench-agents

agent-tools:
	@for package in $(AGENT_PACKAGES); do \
		grep -qsF "\"version\": \"$${package##*@}\"" "$(TOOLS)/agents/node_modules/$${package%@*}/package.json" || { \
			mkdir -p "$(TOOLS)/agents" && set -x && \
			exec npm install --prefix "$(TOOLS)/agents" --ignore-scripts --save-exact --no-audit --no-fund $(AGENT_PACKAGES); }; \
	done

bench-agents:
	CGO_ENABLED=0 go test -run '^$$' -bench . -benchtime 1x ./providers/acp
