package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOutputOf(t *testing.T) {
	for want, lines := range map[Output][]string{
		Log: {
			"go test -v ./...", "cd a && make -j4 2>&1 | tee log", "./run_tests.sh", "sh test.sh", "npm run build:web",
			"python -m pytest", "CI=1 timeout 60 pnpm install", "bash -c 'cargo build'",
		},
		Wanted: {
			"cat test.log", "git diff", "grep -r test .", "make | tail -300", "go test ./a; sed -n 1,400p a.go",
			"pytest --help", "npm ls", "gh pr view 1", "find . -name '*_test.go'", "docker logs build",
		},
		OtherOutput: {"python report.py", "cd test && ./a.out", "echo build; seq 9", "test -f a && $x", ""},
	} {
		for _, line := range lines {
			assert.Equal(t, want, OutputOf(line), line)
		}
	}
}
