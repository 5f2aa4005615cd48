//go:build !linux

package terminal

// Listening returns nothing: only Linux tells whose a socket is without another program.
func Listening([]*Process) map[*Process][]int { return nil }
