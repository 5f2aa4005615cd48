# The benchmarks against other agents. BENCHFLAGS takes the flags of
# `go run ./internal/dev/bench -h`; a run without any redraws the README's chart.

PEERS := $(TOOLS)/peers
PEERS_CONDA := crush=0.46.1 nodejs=26 ripgrep fd-find
PEERS_NPM := @earendil-works/pi-coding-agent@1.10.0 opencode-ai@1.19.5 @openai/codex@0.177.3
BENCHFLAGS ?= -chart docs/images/bench.svg

.PHONY: bench-terminal bench-slips peers
bench:: bench-terminal bench-slips

peers:
	@test "$$(cat "$(PEERS)/installed" 2>/dev/null)" = "$(PEERS_CONDA) $(PEERS_NPM)" || { set -ex; \
		micromamba create --yes --quiet --prefix "$(PEERS)/conda" --override-channels --channel conda-forge $(PEERS_CONDA); \
		PATH="$(PEERS)/conda/bin:$$PATH" npm install --prefix "$(PEERS)/npm" --ignore-scripts --no-audit --no-fund $(PEERS_NPM); \
		echo "$(PEERS_CONDA) $(PEERS_NPM)" > "$(PEERS)/installed"; }

bench-terminal: build peers
	CGO_ENABLED=0 go run ./internal/dev/bench -peers "$(PEERS)" $(BENCHFLAGS)

bench-slips: build peers
	CGO_ENABLED=0 go run ./internal/dev/bench -peers "$(PEERS)" -slips internal/dev/scenarios/testdata/slips
