.PHONY: bench-diff
bench:: bench-diff

bench-diff:
	CGO_ENABLED=0 go test -run '^$$' -bench . -benchtime 3x ./internal/base/diff
