package budget

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/state"
)

func TestThePersonMayGiveAsMuchAgain(t *testing.T) {
	var asked []string
	stopped := false
	meter := Start(state.Budget{Steps: 2}, state.Budget{Steps: 9}, Turn{
		Stop: func() { stopped = true },
		Ask: func(_ context.Context, limit string) (bool, error) {
			asked = append(asked, limit)
			return len(asked) == 1, nil
		},
	})
	steps := 0
	for meter.Await(t.Context()) == nil {
		meter.CountStep()
		steps++
	}
	assert.Equal(t, 4, steps)
	assert.Equal(t, []string{"its limit of 2 steps", "its limit of 2 steps"}, asked)
	assert.True(t, stopped)
	assert.Contains(t, meter.Close(), "stopped at its limit of 2 steps")
}

func TestAnUnattendedTurnStopsOnTimeAndWaitingDoesNotCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turn, stop := context.WithCancel(t.Context())
		start := time.Now()
		meter := Start(state.Budget{}, state.Budget{Seconds: 10}, Turn{Stop: stop})
		resume := meter.Pause()
		time.Sleep(time.Hour)
		resume()
		<-turn.Done()
		assert.Equal(t, time.Hour+10*time.Second, time.Since(start))
		require.Error(t, meter.Spent().Err())
		assert.Contains(t, meter.Close(), "its time limit of 10s")
	})
}
