package policy

import (
	"errors"
	"io"
	"runtime"
)

// maxFrames lets the parser go some hundred levels deep, whatever the syntax.
const maxFrames = 4000

// shallowReader stops a parser that has recursed too far, when it next asks for input. The shell's has
// no limit of its own, and a line of brackets would take hundreds of megabytes of stack.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errors.New("it nests too deeply")
	}
	return r.Reader.Read(p)
}
