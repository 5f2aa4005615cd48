.PHONY: bench-drafts

bench:: bench-drafts

bench-drafts: build
	AGENTLS_TEST_BINARY="$(CURDIR)/bin/agentls" CGO_ENABLED=0 go test -run='^$$' -bench=Draft -benchtime=6s ./clients/conn
