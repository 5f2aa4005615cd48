//go:build !linux

package pdf

// limitMemory does nothing here, so only the timeout bounds the process.
func limitMemory(int) {}
