# `make soak` runs the tests of faults at length. SEED repeats a run's choices.
KILLS ?= 1000
CHECKS ?= 1000
STEPS ?= 5000
FUZZTIME ?= 10s

SOAK_TEST = CGO_ENABLED=0 AGENTLS_TEST_SEED=$(SEED) go test -count=1 -timeout=0

.PHONY: soak soak-kills soak-work soak-faults soak-fuzz
soak: soak-kills soak-work soak-faults soak-fuzz

soak-kills: build
	AGENTLS_TEST_BINARY=$(CURDIR)/bin/agentls AGENTLS_TEST_KILLS=$(KILLS) AGENTLS_TEST_DRAFT_MS=500 \
		$(SOAK_TEST) -v -run '^TestRandomKills$$' ./internal/dev/e2e

soak-work: build
	AGENTLS_TEST_BINARY=$(CURDIR)/bin/agentls AGENTLS_TEST_STEPS=$(STEPS) $(SOAK_TEST) -v ./internal/dev/lossless

soak-faults:
	AGENTLS_TEST_STRIDE=1 $(SOAK_TEST) -v -run '^TestEachStatementFailsInTurn$$' ./session/store
	$(SOAK_TEST) -run '^TestClientsConverge' ./session -rapid.checks=$(CHECKS) $(if $(SEED),-rapid.seed=$(SEED))

soak-fuzz:
	@git grep -oE '^func Fuzz[A-Za-z]+' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		echo "$$target in $$file"; \
		CGO_ENABLED=0 go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x \
			"./$$(dirname "$$file")" </dev/null || exit 1; \
	done
