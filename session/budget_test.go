package session_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/problem"
	"agentls/session"
	"agentls/session/state"
)

// stepping is an agent that takes steps of a quarter and of a second each until it is stopped.
// With the prompt "delegate" a subagent takes them.
func stepping(steps *atomic.Int32) agent {
	return func(ctx context.Context, turn *session.Turn) error {
		if lastPrompt(turn) == "delegate" {
			_, _, err := turn.StartTool(state.Tool{Name: "task"}).RunSubagent(ctx, "work", session.Role{})
			return err
		}
		for {
			if err := turn.Budget.Await(ctx); err != nil {
				return err
			}
			turn.Budget.CountStep()
			steps.Add(1)
			turn.AddUsage(state.Usage{OutputTokens: 1, Cost: 0.25})
			time.Sleep(time.Second)
		}
	}
}

func TestAtALimitTheTurnAsks(t *testing.T) {
	for variable, limit := range map[string]string{
		"STEPS=3": "its limit of 3 steps", "COST=0.6": "its cost limit of $0.6, with $0.75", "TIME=2.5s": "its time limit of 2.5s",
	} {
		for _, prompt := range []string{"work", "delegate"} {
			synctest.Test(t, func(t *testing.T) {
				var steps atomic.Int32
				v := newWorld(t, stepping(&steps)).create()
				v.reconnect(append(v.client.Env, "AGENTLS_BUDGET_"+variable))
				v.submit(prompt)
				for round, option := range []string{"1", "2"} {
					asked := v.awaitApproval()
					assert.Equal(t, "The turn has reached "+limit+". What now?", asked.Title)
					time.Sleep(time.Hour)
					assert.EqualValues(t, 3*(round+1), steps.Load(), variable)
					require.NoError(t, v.Respond(asked.ID, state.Answer{OptionID: option}))
				}
				final := v.awaitIdle()
				assert.Contains(t, transcript(final), "notice failed: The turn was stopped at "+limit+`. Send "continue" to the session for more.`)
				assert.InDelta(t, 1.5, final.Session.Usage.Cost, 1e-9)
			})
		}
	}
}

func TestWaitingForThePersonTakesNoneOfTheTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := newWorld(t, func(ctx context.Context, turn *session.Turn) error {
			if err := askToRun(ctx, turn); err != nil {
				return err
			}
			return say(turn, fmt.Sprint(turn.Budget.Await(ctx), turn.Budget.Spent().Err()))
		}).create()
		_, err := v.trySubmit(session.Prompt{Text: "make", Budget: state.Budget{Seconds: 1}})
		require.NoError(t, err)
		asked := v.awaitApproval()
		time.Sleep(time.Hour)
		require.NoError(t, v.Respond(asked.ID, state.Answer{OptionID: state.OptionAllow}))
		assert.Contains(t, transcript(v.awaitIdle()), "assistant done: <nil> <nil>")
	})
}

func TestTimeEndsAnUnattendedTurnInMidStep(t *testing.T) {
	v := newWorld(t, func(ctx context.Context, _ *session.Turn) error {
		<-ctx.Done()
		return ctx.Err()
	}).create()
	_, err := v.trySubmit(session.Prompt{Text: "hang", Unattended: true, Budget: state.Budget{Seconds: 0.01}})
	require.NoError(t, err)
	lines := transcript(v.awaitIdle())
	assert.Contains(t, lines[1], "notice failed: The turn was stopped at its time limit of 10ms")

	_, err = v.trySubmit(session.Prompt{Text: "x", Budget: state.Budget{Steps: -1}})
	assert.Equal(t, problem.InvalidParams, reason(err))
}
