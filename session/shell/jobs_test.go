package shell

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/policy"
	"agentls/terminal"
)

func TestJobsAreLimitedAndEndWithTheirSession(t *testing.T) {
	session, closeSession := context.WithCancel(t.Context())
	news := make(chan string, 1)
	s := &Shell{Context: t.Context(), Jobs: &Jobs{
		Go:    func(run func(context.Context)) { go run(session) },
		Ended: func(text string) { news <- text },
	}}
	start := func(ended chan struct{}) (*Job, error) {
		return s.KeepAsJob(Launch{Action: policy.Action{Target: "serve"}}, &terminal.Leftover{Ended: ended, Stop: func() {}})
	}
	firstEnds := make(chan struct{})
	first, err := start(firstEnds)
	require.NoError(t, err)
	for range maxRunningJobs - 1 {
		_, err = start(nil)
		require.NoError(t, err)
	}
	_, err = start(nil)
	assert.ErrorContains(t, err, "stop one first")

	close(firstEnds)
	assert.Equal(t, "Job 1 has ended (exit 0): serve", <-news)
	<-first.ended
	last, err := start(nil)
	require.NoError(t, err)

	closeSession()
	<-last.ended
	assert.Equal(t, "stopped", last.Outcome())
}
