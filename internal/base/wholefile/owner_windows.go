package wholefile

import "io/fs"

// copyOwner has nothing to do, since a new file takes its folder's access rules.
func copyOwner(string, fs.FileInfo) error { return nil }
