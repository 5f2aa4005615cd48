package cli

import "os"

// terminalLeader returns the shell that started this process.
func terminalLeader() int { return os.Getppid() }
