package pdf

import "golang.org/x/sys/unix"

// limitMemory keeps a small file that unpacks without end from taking the machine's memory.
func limitMemory(pid int) {
	_ = unix.Prlimit(pid, unix.RLIMIT_AS, &unix.Rlimit{Cur: 2 << 30, Max: 2 << 30}, nil) // It may have ended.
}
