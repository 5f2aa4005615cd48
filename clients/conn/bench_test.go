package conn

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/internal/dev/testbed"
	"agentls/server/api"
	"agentls/session/state"
)

const (
	keys       = 520
	keyPace    = 4 * time.Millisecond
	replyDelay = 8 * time.Millisecond
)

// BenchmarkDraftSync types into the real daemon over a connection whose replies come late.
func BenchmarkDraftSync(b *testing.B) {
	c := connectReal(b, replyDelay)
	text := strings.Repeat("the quick fox", keys)[:keys]
	var requests, flush, submit float64
	for b.Loop() {
		composer, before := openNew(b, c), c.draftSeq
		typeText(c, composer, text)
		flush += millis(func() {
			for composer.Flush(); !composer.publisher.settled(); {
				handle(composer, <-c.Events())
			}
		})
		requests += float64(c.draftSeq - before)
		stored, err := Call(b.Context(), c, api.SessionAttach, api.AttachParams{SessionID: composer.sessionID})
		require.NoError(b, err)
		require.Equal(b, text, stored.Draft.Text)

		// One update is in flight and one pending, and the submit must wait for neither.
		composer.Edit(state.Draft{Text: "a"})
		composer.Flush()
		composer.Edit(state.Draft{Text: "ab"})
		submit += millis(func() {
			answered := false
			composer.Submit(api.SendParams{Text: "abc"}, func(_ state.Sent, _ state.Unsent, err error) {
				require.NoError(b, err)
				answered = true
			})
			for !answered {
				handle(composer, <-c.Events())
			}
		})
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(requests/float64(b.N), "requests")
	b.ReportMetric(flush/float64(b.N), "flush-ms")
	b.ReportMetric(submit/float64(b.N), "submit-ms")
}

// BenchmarkDraftRoundTrip times draft/update through `agentls serve` and the daemon's socket.
func BenchmarkDraftRoundTrip(b *testing.B) {
	c := connectReal(b, 0)
	composer := openNew(b, c)
	params := api.DraftParams{SessionID: composer.sessionID, Text: strings.Repeat("x", keys)}
	var times []float64
	for b.Loop() {
		params.DraftSeq++
		times = append(times, millis(func() {
			answered := false
			Go(c, api.DraftUpdate, params, func(_ api.DraftResult, err error) {
				require.NoError(b, err)
				answered = true
			})
			for !answered {
				handle(composer, <-c.Events())
			}
		}))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2], "p50-ms")
	b.ReportMetric(times[len(times)*95/100], "p95-ms")
}

func connectReal(b *testing.B, delay time.Duration) *Client {
	bed := testbed.New(b)
	bed.Model(func(scripted.Request) scripted.Reply { return scripted.Say("ok") })
	server := launch{argv: []string{testbed.Binary(b), "serve"}, env: bed.Env, dir: bed.Dir}
	c := start(Options{}, bed.Dir, func(ctx context.Context) (transport, error) {
		t, err := server.start(ctx)
		if err != nil || delay == 0 {
			return t, err
		}
		return delayed(t, delay), nil
	})
	b.Cleanup(c.Close)
	return c
}

func openNew(b *testing.B, c *Client) *Composer {
	c.Open(Target{}, func(err error) { b.Fatal(err) })
	for {
		switch event := (<-c.Events()).(type) {
		case Callback:
			event()
		case Attached:
			return event.Composer
		}
	}
}

func typeText(c *Client, composer *Composer, text string) {
	began := time.Now()
	for typed := 0; typed < len(text); {
		select {
		case <-time.After(time.Until(began.Add(time.Duration(typed) * keyPace))):
			typed++
			composer.Edit(state.Draft{Text: text[:typed], Cursor: typed})
		case event := <-c.Events():
			handle(composer, event)
		}
	}
}

func handle(composer *Composer, event Event) {
	switch event := event.(type) {
	case Callback:
		event()
	case Updated:
		composer.Receive(event.Update)
	}
}

func millis(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds() * 1000
}

// late is a transport whose every byte arrives after the same delay.
type late struct {
	transport
	output *io.PipeReader
}

func (l late) Read(p []byte) (int, error) { return l.output.Read(p) }

func (l late) wait() error {
	_ = l.output.Close()
	return l.transport.wait()
}

func delayed(t transport, delay time.Duration) transport {
	type chunk struct {
		data []byte
		due  time.Time
	}
	chunks := make(chan chunk, keys)
	output, input := io.Pipe()
	go func() {
		defer close(chunks)
		for buffer := make([]byte, 1<<16); ; {
			n, err := t.Read(buffer)
			if err != nil {
				return
			}
			chunks <- chunk{slices.Clone(buffer[:n]), time.Now().Add(delay)}
		}
	}()
	go func() {
		defer input.Close()
		for c := range chunks {
			time.Sleep(time.Until(c.due))
			_, _ = input.Write(c.data)
		}
	}()
	return late{t, output}
}
