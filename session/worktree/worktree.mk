.PHONY: bench-worktree
bench:: bench-worktree

bench-worktree:
	CGO_ENABLED=0 go test -run '^$$' -bench . -benchtime 10x ./session/worktree
