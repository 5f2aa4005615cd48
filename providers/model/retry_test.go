package model

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// failing fails with each of its faults, and then answers.
type failing []*Fault

func (f *failing) Reply(context.Context, Request, func(Delta)) (Reply, error) {
	if len(*f) == 0 {
		return Reply{}, nil
	}
	fault := (*f)[0]
	*f = (*f)[1:]
	return Reply{}, fault
}

func TestRetry(t *testing.T) {
	busy, gone := &Fault{Kind: Transient, Cause: "busy"}, &Fault{Kind: Unreachable, Cause: "gone"}
	silent := &Fault{Kind: Transient, Cause: "silent", silent: true}
	after := func(wait time.Duration) *Fault { return &Fault{Kind: Transient, Cause: "busy", RetryAfter: &wait} }
	for name, c := range map[string]struct {
		faults  failing
		notices int
		atLeast time.Duration
		fails   string
	}{
		"backs off":          {failing{busy, busy, busy}, 3, 3500 * time.Millisecond, ""},
		"waits as asked":     {failing{after(40 * time.Second)}, 1, 40 * time.Second, ""},
		"but not for hours":  {failing{after(time.Hour)}, 0, 0, "Try again in 1h0m0s"},
		"gives up":           {failing{busy, busy, busy, busy, busy, busy, busy}, 6, 31500 * time.Millisecond, "busy"},
		"a permanent fault":  {failing{{Cause: "no"}}, 0, 0, "no"},
		"too long":           {failing{{Kind: TooLong, Cause: "long"}}, 0, 0, "long"},
		"silent twice":       {failing{silent, silent}, 1, 500 * time.Millisecond, "silent"},
		"never there":        {failing{gone}, 0, 0, "gone"},
		"a server restarted": {failing{busy, gone}, 2, 1500 * time.Millisecond, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			start, notices := time.Now(), 0
			_, err := Retry(t.Context(), &c.faults, Request{}, nil, func(string) { notices++ })
			if c.fails == "" {
				require.NoError(t, err, name)
			} else {
				require.ErrorContains(t, err, c.fails, name)
			}
			assert.Equal(t, c.notices, notices, name)
			assert.WithinRange(t, time.Now(), start.Add(c.atLeast), start.Add(c.atLeast*5/4), name)
		})
	}
}

func TestCancelEndsTheWait(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	faults := failing{{Kind: Transient, Cause: "busy", RetryAfter: new(time.Minute)}}
	_, err := Retry(ctx, &faults, Request{}, nil, func(notice string) {
		assert.Equal(t, "busy. Retry 1 of 6 in 1m0s.", notice)
		cancel()
	})
	assert.ErrorIs(t, err, context.Canceled)
}
