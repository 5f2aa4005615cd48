package terminals

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStackTraceIsOneProblemInThePersonsOwnCode(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a.py", "a.js", "a.go", ".venv/site-packages/lib.py", "node_modules/lib.js"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	for _, c := range []struct{ output, want string }{{`Traceback (most recent call last):
  File "DIR/a.py", line 9, in <module>
    main()
  File "DIR/a.py", line 4, in main
    lib.half("a.go:1: no place")
  File "DIR/.venv/site-packages/lib.py", line 2, in half
    return 1 / 0
           ~~^~~
ZeroDivisionError: division by zero
a.go:7: afterwards`, "a.py:4 ZeroDivisionError: division by zero; a.go:7 afterwards"}, {`  File "a.py", line 1
    def (
        ^
SyntaxError: invalid syntax`, "a.py:1 SyntaxError: invalid syntax"}, {`web-1  | Traceback (most recent call last):
web-1  |   File "a.py", line 2, in <module>
web-1  | KeyError: 'x'
web-1  |
web-1  | During handling of the above exception, another exception occurred:
web-1  |   File "a.py", line 5, in <module>
web-1  | ValueError`, "a.py:2 KeyError: 'x'; a.py:5 ValueError"}, {
		`  File "DIR/.venv/site-packages/lib.py", line 2, in <module>`,
		".venv/site-packages/lib.py:2 The traceback passes through here",
	}, {`DIR/a.js:3
  lib.half(null);
      ^

TypeError: it is null
    at half (DIR/node_modules/lib.js:1:9)
    at main (DIR/a.js:3:7)
    at Object.<anonymous> (DIR/a.js:5:1)
    at node:internal/main/run_main_module:28:49`, "a.js:3 TypeError: it is null"}, {`panic: index out of range

goroutine 1 [running]:
main.half(...)
	DIR/a.go:8
main.main()
	DIR/a.go:4 +0x1d
exit status 2`, "a.go:8 panic: index out of range"}, {"error: no such field\n --> a.go:2:1", "a.go:2 error: no such field"}} {
		var got []string
		for _, f := range findings(strings.ReplaceAll(c.output, "DIR", dir), dir) {
			got = append(got, fmt.Sprintf("%s:%d %s", filepath.ToSlash(f.Path[len(dir)+1:]), f.Line, f.Message))
		}
		assert.Equal(t, c.want, strings.Join(got, "; "))
	}
}
