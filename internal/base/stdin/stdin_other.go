//go:build !linux

// Package stdin opens standard input for a process that spends its life reading it.
package stdin

import "os"

// Open returns standard input. Only Linux can open it anew, for Go's poller.
func Open() *os.File { return os.Stdin }
