APT_PACKAGES += fish less vim zsh
CONDA_PACKAGES += powershell=7.6.6

.PHONY: bench-shell

bench:: bench-shell

bench-shell: build
	AGENTLS_TEST_BINARY="$(CURDIR)/bin/agentls" CGO_ENABLED=0 go test -run='^$$' -bench=. -benchtime=1x ./clients/shell
