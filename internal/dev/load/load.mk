.PHONY: bench-load
bench:: bench-load

bench-load:
	CGO_ENABLED=0 go test -run '^$$' -bench . -benchtime 1x -timeout 20m ./internal/dev/load

.PHONY: bench-checkpoint
bench:: bench-checkpoint

bench-checkpoint:
	CGO_ENABLED=0 go test -run '^$$' -bench . -benchtime 1x ./session/checkpoint
