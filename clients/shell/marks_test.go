//go:build unix

package shell_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/testbed"
)

func TestEachMarkIsWrittenAtOnce(t *testing.T) {
	for shell, noProfile := range map[string]string{"bash": "--norc", "zsh": "--no-rcs"} {
		t.Run(shell, func(t *testing.T) {
			bed := testbed.New(t)
			bed.Write("init", bed.Run("shell-init", shell).Stdout)
			// Unlike a pipe, these keep writes apart.
			pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_DGRAM, 0)
			require.NoError(t, err)
			ours, theirs := os.NewFile(uintptr(pair[0]), "ours"), os.NewFile(uintptr(pair[1]), "theirs")
			t.Cleanup(func() { _, _ = ours.Close(), theirs.Close() })
			cmd := exec.Command(testbed.Need(t, shell), noProfile, "-ic", ". ./init; __agentls_start 'ls -l'; __agentls_finish")
			cmd.Dir, cmd.Env, cmd.Stdout, cmd.SysProcAttr = bed.Dir, bed.Env, theirs, &syscall.SysProcAttr{Setsid: true}
			require.NoError(t, cmd.Run())

			for _, start := range []string{"\x1b]133;C;", "\x1b]7;", "\x1b]133;D;"} {
				buffer := make([]byte, 1024)
				n, err := ours.Read(buffer)
				require.NoError(t, err)
				written := string(buffer[:n])
				assert.True(t, strings.HasPrefix(written, start) && strings.HasSuffix(written, "\a"), "%q", written)
			}
		})
	}
}

func TestACommandsStartAndEndShareANumberOfTheirOwn(t *testing.T) {
	numbered := regexp.MustCompile(`\]133;([CD]);[^\a]*;seq=(\d+)`)
	for shell, profile := range profiles {
		t.Run(shell, func(t *testing.T) {
			d := newDesk(t)
			d.Write(filepath.Join(d.Root, profile.path), profile.text)
			p := d.start(testbed.Need(t, shell))
			p.await("ready>")
			d.Write("raw", "")
			p.run("pipe-pane", "-t", p.id, "cat >> "+d.Path("raw"))
			var marks [][]string
			for count := 2; count <= 4; count += 2 {
				p.awaitPrompt()
				p.enter("echo ran")
				p.until("its marks", func() bool {
					marks = numbered.FindAllStringSubmatch(d.Read("raw"), -1)
					return len(marks) == count
				})
				start, end := marks[count-2], marks[count-1]
				assert.Equal(t, []string{"C", "D", start[2]}, []string{start[1], end[1], end[2]})
			}
			assert.NotEqual(t, marks[0][2], marks[2][2])
		})
	}
}
