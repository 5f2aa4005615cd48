package testbed

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/terminal/sandbox"
)

// Repo returns the root of the checkout.
func Repo() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Tools returns the folder that `make tools` installs into.
func Tools() string { return cmp.Or(os.Getenv("AGENTLS_TOOLS"), filepath.Join(Repo(), ".tools")) }

func toolsPath() string {
	return filepath.Join(Tools(), "bin") + string(os.PathListSeparator) + os.Getenv("PATH")
}

// Need returns the path of a program, from Tools or the PATH. If there is none it calls Missing.
func Need(t testing.TB, program string) string {
	t.Helper()
	if program != "git" { // Whoever has the repository has git.
		skipIfShort(t)
	}
	path, err := environ.Env{"PATH=" + toolsPath()}.LookPath(program)
	if err != nil {
		Missing(t, filepath.Base(program))
	}
	return path
}

// LanguageServers returns the folder of gopls, pyright-langserver and typescript-language-server.
func LanguageServers(t testing.TB) string {
	t.Helper()
	return filepath.Dir(Need(t, filepath.Join(Tools(), "languages", "bin", "gopls")))
}

// NeedSandbox calls Missing unless commands can be confined here.
func NeedSandbox(t testing.TB) {
	t.Helper()
	skipIfShort(t)
	if err := (sandbox.Box{Dir: t.TempDir(), Home: t.TempDir(), Path: os.Getenv("PATH")}).Check(); err != nil {
		Missing(t, "a bubblewrap that works ("+err.Error()+")")
	}
}

// Missing is Skip for lack of something that `make tools` installs. Under CI=true it fails instead.
func Missing(t testing.TB, what string) {
	t.Helper()
	skipIfShort(t)
	message := what + " is missing; `make tools` installs it"
	if os.Getenv("CI") == "true" {
		t.Fatal(message)
	}
	Skip(t, message)
}

// skipIfShort keeps the tests that need an outside program out of `make check`.
func skipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short runs no outside program")
	}
}

// Skip skips a test or a benchmark, and has `make test` or the benchmark say why.
func Skip(t testing.TB, message string) {
	t.Helper()
	note := fmt.Sprintf("SKIPPED %s: %s\n", t.Name(), message)
	if _, isBenchmark := t.(*testing.B); isBenchmark {
		fmt.Print(note) // Without -v, go test prints nothing of a skipped one.
	} else if path := os.Getenv("AGENTLS_TEST_SKIPS"); path != "" {
		file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		require.NoError(t, err)
		_, err = file.WriteString(note)
		require.NoError(t, cmp.Or(err, file.Close()))
	}
	t.Skip(message)
}

// Binary returns the path of agentls: the one that make built, or else a fresh build.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := binary()
	require.NoError(t, err)
	return path
}

var binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("AGENTLS_TEST_BINARY"); path != "" {
		return path, nil
	}
	if err := dependOnSources(); err != nil {
		return "", err
	}
	dir := filepath.Join(Repo(), "bin", "test")
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return "", err
	}
	// The tests of several packages share the file.
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	built := filepath.Join(dir, "built") + string(filepath.Separator)
	build := exec.Command("go", "build", "-buildvcs=false", "-o", built, "./cmd/agentls")
	build.Dir = Repo()
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building agentls: %w\n%s", err, output)
	}
	return install(built, dir)
})

// install copies the binary unless it is the same. A build touches it even
// then, and another package's running daemons would take it for a newer version.
func install(built, dir string) (string, error) {
	from, err := exec.LookPath(filepath.Join(built, "agentls"))
	if err != nil {
		return "", err
	}
	fresh, err := os.ReadFile(from)
	if err != nil {
		return "", err
	}
	to := filepath.Join(dir, filepath.Base(from))
	if present, _ := os.ReadFile(to); bytes.Equal(present, fresh) {
		return to, nil
	}
	if err := os.WriteFile(to+".new", fresh, 0o700); err != nil {
		return "", err
	}
	return to, os.Rename(to+".new", to)
}

// dependOnSources reads every source folder, so that go test's cache, which cannot
// see into the build, notices a change.
func dependOnSources() error {
	return filepath.WalkDir(Repo(), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if name := entry.Name(); strings.HasPrefix(name, ".") || name == "node_modules" || name == "bin" {
			return fs.SkipDir
		}
		return nil
	})
}
