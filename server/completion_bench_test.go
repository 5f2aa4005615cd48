package server_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.lsp.dev/uri"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
)

// BenchmarkCompletion types a key, asks through the binary, and then sends the same request straight to the model.
// The time runs from the key's didChange to the answer, so it has the document's sync too, unless that is done ahead.
func BenchmarkCompletion(b *testing.B) {
	for _, c := range []struct {
		name  string
		lines int
		pause time.Duration
		ahead bool
	}{
		{"300-lines", 300, 20 * time.Millisecond, false},
		{"20000-lines", 20_000, 20 * time.Millisecond, false},
		{"20000-lines-synced-ahead", 20_000, 20 * time.Millisecond, true},
		{"after-a-pause", 300, 2100 * time.Millisecond, false}, // The settings and secrets are read again.
	} {
		b.Run(c.name, func(b *testing.B) {
			bed, model := testbed.New(b), filler(b, "value)")
			bed.Configure(completing("llamacpp/coder", model.URL) + "permissions.deny = ['read(private/**)']")
			bed.Write(".env", "DB_PASSWORD=Zq8vLm3Xw9Rt5Kp2Yh7N\n")
			text := strings.Repeat("\ttotal = append(total, compute(first, second))\n", c.lines)
			bed.Write("a.go", text)
			key, ask := typeInto(b, bed, text, c.lines*9/10)
			ask()
			var through, straight []time.Duration
			for range max(12, 8*time.Second/c.pause) {
				if c.ahead {
					key()
				}
				time.Sleep(c.pause)
				through = append(through, timed(func() {
					if !c.ahead {
						key()
					}
					ask()
				}))
				gaps := model.Gaps()
				require.Len(b, gaps, 2*len(through), "each key must reach the model")
				time.Sleep(20 * time.Millisecond)
				straight = append(straight, timed(func() { resend(b, model, gaps[len(gaps)-1]) }))
			}
			ms := func(times []time.Duration, percentile int) float64 {
				return slices.Sorted(slices.Values(times))[(len(times)-1)*percentile/100].Seconds() * 1000
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ms(straight, 95), "straight-p95-ms")
			b.ReportMetric(ms(through, 50)-ms(straight, 50), "added-p50-ms")
			b.ReportMetric(ms(through, 95)-ms(straight, 95), "added-p95-ms")
		})
	}
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

func resend(b *testing.B, model *scripted.Filler, gap scripted.Gap) {
	address := strings.TrimSuffix(model.URL, "/v1") + gap.Path
	response, err := http.Post(address, "application/json", bytes.NewReader(gap.Body))
	require.NoError(b, err)
	_, _ = io.Copy(io.Discard, response.Body)
	require.NoError(b, response.Body.Close())
}

// typeInto returns functions that type at a line's start, and wait for the suggestion there.
// It reads the pipe itself, since the test bed's editor would add to the time.
func typeInto(b *testing.B, bed *testbed.Bed, text string, line int) (key, ask func()) {
	cmd := bed.Command("serve")
	in, err := cmd.StdinPipe()
	require.NoError(b, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(b, err)
	wait, out := bed.Start(cmd), bufio.NewReader(stdout)
	b.Cleanup(func() { _ = in.Close(); wait() })
	send := func(format string, args ...any) {
		body := `{"jsonrpc":"2.0",` + fmt.Sprintf(format, args...) + "}"
		_, _ = fmt.Fprintf(in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	receive := func() string {
		header, err := textproto.NewReader(out).ReadMIMEHeader()
		require.NoError(b, err)
		length, _ := strconv.Atoi(header.Get("Content-Length"))
		body := make([]byte, length)
		_, _ = io.ReadFull(out, body)
		return string(body)
	}
	send(`"id":0,"method":"initialize","params":{"rootUri":%q,"capabilities":{}}`, uri.File(bed.Dir))
	receive()
	name, typed := uri.File(bed.Path("a.go")), 0
	quoted, _ := json.Marshal(text)
	send(`"method":"textDocument/didOpen","params":{"textDocument":{"uri":%q,"text":%s}}`, name, quoted)
	key = func() {
		send(`"method":"textDocument/didChange","params":{"textDocument":{"uri":%q},"contentChanges":[{"text":"k",`+
			`"range":{"start":{"line":%d,"character":%d},"end":{"line":%[2]d,"character":%[3]d}}}]}`, name, line, typed)
		typed++
	}
	return key, func() {
		send(`"id":%d,"method":%q,"params":{"textDocument":{"uri":%q},"position":{"line":%d,"character":%[1]d},`+
			`"context":{"triggerKind":2}}`, typed, inlineCompletion, name, line)
		require.Contains(b, receive(), "value")
	}
}
