CONDA_PACKAGES += ripgrep=15.2.0

.PHONY: bench-search
bench:: bench-search

bench-search:
	CGO_ENABLED=0 go test -run '^$$' -bench LargeTree -benchtime 5x ./providers/native/tools

.PHONY: bench-sandbox
bench:: bench-sandbox

bench-sandbox:
	CGO_ENABLED=0 go test -run '^$$' -bench Sandbox -benchtime 1x ./session
APT_PACKAGES += poppler-utils
