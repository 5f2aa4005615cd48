# The tests in Chromium are Go tests, in clients/web/test. The page's view and its libraries are in clients/vscode.

WEB_NPM = $(call need,clients/web/node_modules/.bin/tsc,$(call need,npm,cd clients/web && npm $(1)))

tools::
	cd clients/web && npm ci --no-audit --no-fund

generate::
	@$(call WEB_NPM,run --silent build)

lint::
	@$(call WEB_NPM,run --silent lint)

lint::
	@$(call WEB_NPM,run --silent check-build)

test::
	@$(call WEB_NPM,--silent test)

.PHONY: bench-web
bench:: bench-web
bench-web:
	CGO_ENABLED=0 go test -count=1 -v ./clients/web
	CGO_ENABLED=0 go test -run='^$$' -bench=. -benchtime=1x -timeout=20m ./clients/web/test

# It draws docs/images/web.png again, in Roboto (Debian's fonts-roboto-unhinted) if that is installed.
.PHONY: web-picture
web-picture:
	AGENTLS_WEB_PICTURE=1 CGO_ENABLED=0 go test -count=1 -run=TestThePicture ./clients/web/test
