//go:build linux

package main

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"
)

func fileName(number int) string { return fmt.Sprintf("src/part%03d.go", number) }

func lastLine(number int) string { return fmt.Sprintf("// End of part %d.", number) }

// source returns a file of 40 lines and about a kilobyte. Each call reads another,
// because some programs stop a model that repeats itself.
func source(number int) string {
	var text strings.Builder
	text.WriteString("package parts\n\nimport \"fmt\"\n\n")
	for i := range 5 {
		fmt.Fprintf(&text, `// Label%[1]d_%[2]d describes an order for the report.
func Label%[1]d_%[2]d(name string, count int) string {
	total := count * %[2]d
	label := fmt.Sprintf("%%s: %%d", name, total)
	return label + " in part %[1]d"
}

`, number, i)
	}
	return text.String() + lastLine(number) + "\n"
}

// refrain is in every section of the streamed reply.
const refrain = "parser"

const section = "## Step %[1]d: the parser\n\n" +
	"The **parser** reads one token at a time and keeps `depth` in step with the brackets that it has seen. " +
	"When a line ends inside a string, it reports the *opening* position, since that is where the mistake is.\n\n" +
	"- Check the `limit` before each read\n- Return the error with its position\n\n" +
	"```go\nfunc (p *parser) step%[1]d(limit int) error {\n\tif p.depth > limit {\n" +
	"\t\treturn fmt.Errorf(\"too deep at %%d\", p.offset)\n\t}\n\treturn p.next()\n}\n```\n\n"

// chunkSize is about four tokens.
const chunkSize = 16

// stream returns whole sections of markdown in this rhythm, for streamLength and
// until typed is closed, and then the ending.
func (r rhythm) stream(typed <-chan struct{}, end ending) iter.Seq[string] {
	return func(yield func(string) bool) {
		began := time.Now()
		sent := 0
		due := func() time.Duration { return time.Duration(sent/r.chunks) * r.pause }
		for number := 1; due() < streamLength || !closed(typed); number++ {
			for chunk := range slices.Chunk(fmt.Appendf(nil, section, number), chunkSize) {
				time.Sleep(time.Until(began.Add(due())))
				sent++
				if !yield(string(chunk)) {
					return
				}
			}
		}
		end.say(yield)
	}
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
