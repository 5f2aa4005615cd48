# A folder under clients/, internal/ or providers/ adds its own steps from a .mk file, as double-colon
# rules of build, generate, test, lint, tools and bench. It may use these:
#
#   $(TOOLS)                      where `make tools` installs; its bin/ leads the PATH
#   CONDA_PACKAGES += name=1.2    a program from conda-forge, for `make tools`
#   APT_PACKAGES += name          a system package, under Debian's name, for `make tools`
#   $(call need,PROGRAM,COMMAND)  COMMAND, or a note that it was skipped; in CI, a failure

TOOLS := $(abspath $(or $(TOOLS),$(AGENTLS_TOOLS),.tools))
export AGENTLS_TOOLS := $(TOOLS)
export PATH := $(TOOLS)/bin:$(PATH)

CONDA_PACKAGES := golangci-lint=2.12.2 helix=25.07.1
APT_PACKAGES := bubblewrap curl dbus-daemon git gnome-keyring iproute2 procps python3 python3-pip tmux
PACKAGES ?= ./...
TEST_DIR := $(CURDIR)/bin/test

# The race detector needs a C compiler. It also checks unsafe pointers, of which SQLite's translated C is made.
RACE_FLAGS := -race -gcflags=modernc.org/...=-d=checkptr=0
RACE ?= $(if $(or $(filter true,$(CI)),$(shell command -v "$$(go env CC)")),$(RACE_FLAGS))
TEST_CGO = CGO_ENABLED=$(if $(RACE),1,0)

need = if PATH="$(PATH)" command -v $(1) >/dev/null; then $(2); else \
	echo 'SKIPPED part of make $@: $(1) is missing; `make tools` installs it'; test "$(CI)" != true; fi

.PHONY: build generate check test test-go test-binary lint tools apt-tools conda-tools bench

build::
	CGO_ENABLED=0 go build -o bin/ ./cmd/agentls

generate::
	CGO_ENABLED=0 go run ./internal/dev/generate

test-binary:
	$(TEST_CGO) go build $(RACE) -buildvcs=false -o "$(TEST_DIR)/" ./cmd/agentls

# With -short, internal/dev/testbed skips each test that asks for an outside program.
# The clients' linters use one core, so the tests run beside them.
check:
	@$(MAKE) --no-print-directory -j2 lint test-go RACE= TESTFLAGS="-short -vet=off $(TESTFLAGS)"

test:: test-go
	@$(if $(RACE),,echo 'SKIPPED the race detector: it needs a C compiler')

test-go: export AGENTLS_TEST_BINARY := $(TEST_DIR)/agentls
test-go: export AGENTLS_TEST_SKIPS := $(TEST_DIR)/skips
# The race detector would have each package's tests wait a second before they exit.
test-go: export GORACE := atexit_sleep_ms=0 $(GORACE)
test-go: test-binary
	@: > "$$AGENTLS_TEST_SKIPS"
	$(TEST_CGO) go test $(RACE) -count=1 -timeout=20m $(TESTFLAGS) $(PACKAGES)
	@sort "$$AGENTLS_TEST_SKIPS"

# A cache for each checkout: the linter replays findings under the paths where it first saw them, and looks
# there for their nolint comments.
lint: export GOLANGCI_LINT_CACHE := $(TOOLS)/lint-cache$(CURDIR)
# With the tests' flags, vet reuses their compiled packages.
lint::
	$(TEST_CGO) go vet $(RACE) $(PACKAGES)
	@$(call need,golangci-lint,$(TEST_CGO) GOFLAGS="$$GOFLAGS $(RACE)" golangci-lint run --allow-serial-runners $(PACKAGES))

tools:: apt-tools conda-tools

apt-tools:
	@if ! command -v apt-get >/dev/null; then \
		echo 'Install these with your package manager: $(sort $(APT_PACKAGES))'; \
	elif ! dpkg -s $(APT_PACKAGES) >/dev/null 2>&1; then \
		sudo=$$(test "$$(id -u)" = 0 || echo sudo); set -x; $$sudo apt-get update -qq && \
		$$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends $(sort $(APT_PACKAGES)); \
	fi

conda-tools:
	@command -v micromamba >/dev/null || { echo 'make tools needs micromamba: https://mamba.readthedocs.io'; exit 1; }
	@mkdir -p "$(TOOLS)/conda-meta" && touch "$(TOOLS)/conda-meta/history"
	micromamba install --yes --quiet --prefix "$(TOOLS)" --override-channels --channel conda-forge $(CONDA_PACKAGES)

bench: export AGENTLS_TEST_BINARY := $(CURDIR)/bin/agentls
bench:: build

include $(wildcard clients/*/*.mk internal/*/*/*.mk providers/*/*.mk session/*/*.mk)
