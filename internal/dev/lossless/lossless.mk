.PHONY: bench-undo
bench:: bench-undo

bench-undo: build
	AGENTLS_TEST_BINARY=$(CURDIR)/bin/agentls CGO_ENABLED=0 go test -run '^$$' -bench . -benchtime 1x -timeout 30m ./internal/dev/lossless
