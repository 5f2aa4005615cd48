package stdin

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// TestMain, in a child, copies what Open gives and then describes it.
func TestMain(m *testing.M) {
	if os.Getenv("STDIN_CHILD") == "" {
		os.Exit(m.Run())
	}
	in := Open()
	text, _ := io.ReadAll(in)
	if in.SetReadDeadline(time.Time{}) == nil {
		text = append(text, " polled"...)
	}
	if flags, _ := unix.FcntlInt(0, unix.F_GETFL, 0); flags&unix.O_NONBLOCK != 0 {
		text = append(text, " disturbed"...)
	}
	_, _ = os.Stdout.Write(text)
}

func child(t *testing.T, in io.Reader) string {
	cmd := exec.Command(os.Args[0])
	cmd.Stdin, cmd.Env = in, []string{"STDIN_CHILD=1"}
	out, err := cmd.Output()
	require.NoError(t, err)
	return string(out)
}

func TestAPipeIsPolledAndLeftBlockingForOthers(t *testing.T) {
	assert.Equal(t, "hello polled", child(t, strings.NewReader("hello")))
}

func TestAFileKeepsItsOffset(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "input"))
	require.NoError(t, err)
	defer file.Close()
	_, err = file.WriteString("read unread")
	require.NoError(t, err)
	_, err = file.Seek(int64(len("read ")), io.SeekStart)
	require.NoError(t, err)
	assert.Equal(t, "unread", child(t, file))
}
