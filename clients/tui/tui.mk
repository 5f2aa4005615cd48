.PHONY: bench-tasks-view

bench:: bench-tasks-view

bench-tasks-view: build
	AGENTLS_TEST_BINARY="$(CURDIR)/bin/agentls" CGO_ENABLED=0 go test -run='^$$' -bench=FiftyTasks -benchtime=1x ./clients/tui
