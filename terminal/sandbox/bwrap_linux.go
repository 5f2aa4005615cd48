package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// probes holds, by the path of a bubblewrap, a function that tells whether it works.
var probes sync.Map

func (b Box) probe() error {
	bwrap, found := b.program("bwrap")
	if !found {
		return errors.New("bubblewrap is missing; install the package bubblewrap")
	}
	try, _ := probes.LoadOrStore(bwrap, sync.OnceValue(func() error {
		cmd := exec.Command("/bin/sh", "-c", ":")
		cmd.Dir = "/"
		await, err := wrap(cmd, bwrap, nil)
		if err != nil {
			return err
		}
		defer await()
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("bubblewrap does not work here (%s); it needs user namespaces, which containers and AppArmor may forbid",
				cmp.Or(strings.TrimSpace(string(output)), err.Error()))
		}
		return nil
	}))
	return try.(func() error)()
}

// Confine changes cmd so that it runs in the box. Once cmd has started or failed to, call
// await: it returns when nothing runs in the box any more, and has then tidied up.
func (b Box) Confine(cmd *exec.Cmd) (await func(), err error) {
	if err := b.Check(); err != nil {
		return nil, err
	}
	repository := b.repository(cmd.Env)
	b.Reserved = slices.Concat(b.Reserved, repository.reserved)
	b.ReadOnly = slices.Concat(b.ReadOnly, repository.existing)
	plan, err := b.plan()
	if err != nil {
		return nil, err
	}
	if IsPlaceholder(filepath.Join(b.Dir, ".git")) {
		cmd.Env = withoutVCSStamp(cmd.Env)
	}
	bwrap, _ := b.program("bwrap")
	ended, err := wrap(cmd, bwrap, plan.arguments())
	if err != nil {
		plan.release()
		return nil, err
	}
	return func() {
		ended()
		plan.release()
	}, nil
}

// wrap has bubblewrap start this program's own last stage, which then becomes the command.
//
// It needs no --new-session, as the command has no terminal. It must not have that or
// --die-with-parent: what a command leaves in the background is found and ended by its session.
func wrap(cmd *exec.Cmd, bwrap string, mounts []string) (await func(), err error) {
	self, err := os.Open("/proc/self/exe") // The file may be hidden, or gone since an upgrade.
	if err != nil {
		return nil, err
	}
	ended, alive, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, self.Close())
	}
	cmd.ExtraFiles = []*os.File{self, alive}
	args := []string{
		bwrap, "--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--cap-drop", "ALL", "--sync-fd", "4",
		"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--chdir", cmd.Dir,
	}
	// These could have bubblewrap itself load code from the workspace.
	cmd.Env = slices.DeleteFunc(slices.Clone(cmd.Env), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, "LD_") {
			args = append(args, "--setenv", name, value)
		}
		return strings.HasPrefix(name, "LD_")
	})
	cmd.Args = slices.Concat(args, mounts, []string{"--", "/proc/self/fd/3", stageArgument, cmd.Path}, cmd.Args[1:])
	cmd.Path = bwrap
	return func() {
		_, _ = self.Close(), alive.Close()
		_, _ = io.Copy(io.Discard, ended)
		_ = ended.Close()
	}, nil
}

// withoutVCSStamp keeps `go build` from failing on a .git that is no repository.
func withoutVCSStamp(env []string) []string {
	flags := "GOFLAGS="
	for _, entry := range env {
		if strings.HasPrefix(entry, "GOFLAGS=") {
			flags = entry + " "
		}
	}
	return append(slices.Clip(env), flags+"-buildvcs=false")
}
