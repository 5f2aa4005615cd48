# `make dist VERSION=v1.2.3` builds a release. PLATFORMS, such as linux/amd64, limits it to some.

VERSION ?= $(shell git describe --tags --match 'v[0-9]*' 2>/dev/null || echo v0.0.0-g$$(git rev-parse --short HEAD))

.PHONY: dist other-systems

dist:
	test -d clients/vscode/node_modules || (cd clients/vscode && npm ci --no-audit --no-fund)
	CGO_ENABLED=0 go run ./internal/dev/dist "$(VERSION)" $(PLATFORMS)

# With a release's flags, so that the two share compiled packages.
other-systems:
	@set -ex; export CGO_ENABLED=0; for platform in darwin/arm64 windows/amd64; do \
		export GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		go build -trimpath -buildvcs=false -o /dev/null ./cmd/agentls; \
		go vet -trimpath ./...; \
	done
