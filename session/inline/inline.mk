.PHONY: bench-completion

bench:: bench-completion

bench-completion: build
	AGENTLS_TEST_BINARY="$(CURDIR)/bin/agentls" CGO_ENABLED=0 go test -run='^$$' -bench=Completion -benchtime=1x ./server
