package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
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
	if _, found := b.program("nsenter"); !found {
		return errors.New("nsenter is missing; install the package util-linux")
	}
	try, _ := probes.LoadOrStore(bwrap, sync.OnceValue(func() error {
		cmd := exec.Command("/bin/sh", "-c", ": >/dev/null") // The redirection passes the guard.
		cmd.Dir = "/"
		await, err := Box{Path: filepath.Dir(bwrap), ReadOnly: true}.confine(cmd)
		if err != nil {
			return err
		}
		defer await()
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("bubblewrap does not work here (%s); "+
				"it needs user namespaces, which containers and AppArmor may forbid",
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
	return b.confine(cmd)
}

func (b Box) confine(cmd *exec.Cmd) (await func(), err error) {
	if !b.ReadOnly && !b.Loose {
		b.Protected = slices.Concat(b.Protected, b.repository(cmd.Env))
	}
	var joined membership
	if b.Shared != nil {
		if joined, err = b.Shared.join(b); err != nil {
			return nil, fmt.Errorf("cannot start the session's sandbox: %w", err)
		}
		b.Writable = append(slices.Clip(b.Writable), joined.temporary)
	}
	start := starter{cmd: cmd}
	defer func() {
		if err != nil {
			start.close()
			closeListener(joined.proxy)
		}
	}()
	plan, err := b.plan(joined.caches)
	if err != nil {
		return nil, err
	}
	link, err := start.link()
	if err != nil {
		return nil, err
	}
	go b.guard(plan).serve(link)
	args, err := start.arguments(b, plan)
	if err != nil {
		return nil, err
	}
	ended, alive, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	if b.Observer != nil {
		cmd.Env = b.Observer.Starts(cmd.Env, joined.temporary, joined.proxy)
	}
	start.wrap(b, slices.Concat(joined.prefix, args, []string{"--sync-fd", start.pass(alive)}))
	return func() {
		start.close()
		_, _ = io.Copy(io.Discard, ended)
		_ = ended.Close()
		closeListener(joined.proxy)
		if b.Observer != nil {
			b.Observer.Ended()
		}
	}, nil
}

func closeListener(listener net.Listener) {
	if listener != nil {
		_ = listener.Close()
	}
}
