//go:build !linux

package sandbox

import (
	"errors"
	"os/exec"
)

func (Box) probe() error { return errors.New("only Linux has one") }

// Confine fails, since only Linux has a sandbox.
func (b Box) Confine(*exec.Cmd) (await func(), err error) { return nil, b.probe() }
