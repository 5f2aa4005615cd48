.PHONY: bench-check

bench:: bench-check

bench-check: build
	AGENTLS_TEST_BINARY="$(CURDIR)/bin/agentls" CGO_ENABLED=0 go test -run='^$$' -bench=WarmCheck -benchtime=1x -timeout=1h ./internal/dev/e2e
