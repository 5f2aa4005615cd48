package quota

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/state"
)

// world is a Turn whose candidates fail as they are told. In a bubble, the clock starts at midnight UTC.
type world struct {
	*Relay
	setUp   []string
	answers []string
	// failures are each candidate's, in order. The last one repeats.
	failures map[string][]error

	mu        sync.Mutex
	attempts  []string
	questions []state.Approval
	notices   []string
	chosen    string
	until     time.Time
	picked    chan<- string
	paused    bool
}

func newWorld(options Options, failures map[string][]error, answers ...string) *world {
	w := &world{failures: failures, answers: answers, setUp: []string{"claude", "codex", "ollama/a"}}
	options.Zone = time.UTC
	w.Relay = New(w, candidate("claude"), options)
	return w
}

func candidate(name string) Candidate {
	if strings.Contains(name, "/") {
		return Candidate{Name: name, Agent: "native", Model: name}
	}
	return Candidate{Name: name, Agent: name}
}

func (w *world) Find(name string) (Candidate, error) {
	if !slices.Contains(w.setUp, name) {
		return Candidate{}, errors.New("it is not installed")
	}
	return candidate(name), nil
}

func (w *world) Ask(_ context.Context, question state.Approval) (string, error) {
	w.questions = append(w.questions, question)
	return w.answers[len(w.questions)-1], nil
}

func (w *world) Choose(who Candidate) error {
	w.chosen = who.Name
	return nil
}

func (w *world) Pause() func() {
	w.paused = true
	return func() { w.paused = false }
}

func (w *world) SetUp(context.Context) []string { return w.setUp }
func (w *world) Notice(text string)             { w.notices = append(w.notices, text) }

func (w *world) ShowWait(until time.Time, picked chan<- string) { w.until, w.picked = until, picked }

func (w *world) run(ctx context.Context) error {
	return w.Run(ctx, candidate("claude"), func(who Candidate) (worked bool, err error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.attempts = append(w.attempts, w.now().UTC().Format("15:04:05 ")+who.Name)
		if failures := w.failures[who.Name]; len(failures) > 0 {
			err = failures[0]
			w.failures[who.Name] = failures[min(1, len(failures)-1):]
		}
		return errors.Is(err, errLater), err
	})
}

var (
	errUnknown = &Error{Cause: "Out of credit", Advice: "Add some."}
	errLater   = errors.New("a fault after some work")
)

func limitFor(d time.Duration) error { return &Error{Cause: "Used up", Resets: time.Now().Add(d)} }

func labels(question state.Approval) (all []string) {
	for _, option := range question.Options {
		all = append(all, option.Label)
	}
	return all
}

func TestTheQuestionOffersWaitingFirstAndThenWhatIsSetUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		options := Options{Fallback: []string{"gemini", "wait", "ollama/d"}}
		w := newWorld(options, map[string][]error{"claude": {limitFor(3 * time.Hour)}}, state.OptionDeny)
		w.setUp = append(w.setUp, "ollama/b", "ollama/c", "ollama/d")
		err := w.run(t.Context())
		assert.Equal(t, []string{
			"Wait for claude until 03:00 UTC", "Switch the session to ollama/d", "Switch the session to codex",
			"Switch the session to ollama/a", "Stop the turn",
		}, labels(w.questions[0]))
		require.ErrorContains(t, err, "Used up. The limit resets at 03:00 UTC. /retry")
		assert.Equal(t, []string{"00:00:00 claude"}, w.attempts, "fallback does not answer for a person")
	})
}

func TestAWaitHoldsForTheNextLimitUnlessThatIsFarOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hour := limitFor(time.Hour)
		failures := map[string][]error{"claude": {hour, hour, limitFor(6 * time.Hour), limitFor(72 * time.Hour)}}
		w := newWorld(Options{}, failures, "wait:claude", "switch:codex")
		require.NoError(t, w.run(t.Context()))
		assert.Equal(t, []string{
			"00:00:00 claude", "01:00:01 claude", "01:01:01 claude", "06:00:01 claude", "06:00:01 codex",
		}, w.attempts)
		assert.Equal(t, "Wait for claude until 00:00 UTC on Tue, Jan 4", w.questions[1].Options[0].Label)
		assert.Equal(t, "codex", w.chosen)
	})
}

func TestAnUnknownResetIsTriedLessAndLessOftenAndThenAskedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(Options{}, map[string][]error{"claude": {errUnknown}}, "wait:claude", state.OptionDeny)
		require.ErrorContains(t, w.run(t.Context()), "Out of credit. The time of its reset is not known. Add some.")
		assert.Equal(t, []string{"00:00:00 claude", "00:01:00 claude", "00:03:00 claude"}, w.attempts[:3])
		assert.Equal(t, []string{"05:00:00 claude", "05:15:00 claude"}, w.attempts[maxWaits-1:])
	})
}

func TestAWaitGoesByTheWallClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(Options{}, map[string][]error{"claude": {limitFor(5 * time.Hour), nil}}, "wait:claude")
		var asleep atomic.Int64
		w.now = func() time.Time { return time.Now().Add(time.Duration(asleep.Load())) }
		time.AfterFunc(time.Minute+time.Second, func() { asleep.Store(int64(8 * time.Hour)) })
		require.NoError(t, w.run(t.Context()))
		assert.Equal(t, []string{"00:00:00 claude", "08:01:40 claude"}, w.attempts)
	})
}

func TestAWaitIsShownPausesTheBudgetAndCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(Options{}, map[string][]error{"claude": {limitFor(time.Hour)}}, "wait:claude")
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() { ended <- w.run(ctx) }()
		synctest.Wait()
		assert.Equal(t, time.Hour+margin, time.Until(w.until))
		assert.True(t, w.paused)
		cancel()
		require.ErrorIs(t, <-ended, context.Canceled)
		assert.Zero(t, w.until)
	})
}

func TestAPickEndsAWaitUnlessItCannotTakeOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(Options{}, map[string][]error{"claude": {limitFor(time.Hour)}}, "wait:claude")
		ended := make(chan error)
		go func() { ended <- w.run(t.Context()) }()
		for _, name := range []string{"gemini", "codex"} {
			time.Sleep(time.Minute)
			synctest.Wait()
			w.picked <- name
		}
		require.NoError(t, <-ended)
		assert.Contains(t, w.notices, "Skipped gemini: it is not installed")
		assert.Equal(t, []string{"00:00:00 claude", "00:02:00 codex"}, w.attempts)
	})
}

func TestOneThatCannotTakeOverIsNotOfferedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for answer, goesOn := range map[string]bool{"wait:claude": true, state.OptionDeny: false} {
			failures := map[string][]error{"claude": {limitFor(time.Hour), nil}, "codex": {errors.New("sign in")}}
			w := newWorld(Options{}, failures, "switch:codex", answer)
			assert.Equal(t, goesOn, w.run(t.Context()) == nil)
			assert.Contains(t, w.notices, "Skipped codex: sign in")
			assert.NotContains(t, labels(w.questions[1]), "Switch the session to codex")
			assert.Equal(t, "claude", w.chosen)
		}
	})
}

func TestFallback(t *testing.T) {
	for name, c := range map[string]struct {
		entries  string
		codex    func() error
		attempts string
		notice   string
		failure  string
	}{
		"none":          {attempts: "00:00:00 claude", failure: "resets at 02:00 UTC.*set fallback"},
		"not installed": {entries: "gemini codex", attempts: "00:00:00 codex", notice: "Skipped gemini: it is not installed"},
		"itself":        {entries: "claude codex", attempts: "00:00:00 codex", notice: "Skipped claude: it is at its limit too"},
		"not signed in": {
			entries: "codex ollama/a", codex: func() error { return errors.New("sign in") },
			attempts: "00:00:00 ollama/a", notice: "Skipped codex: sign in",
		},
		"a fault of its work": {
			entries: "codex ollama/a", codex: func() error { return errLater },
			attempts: "00:00:00 codex", failure: errLater.Error(),
		},
		"all limited": {
			entries: "codex", codex: func() error { return limitFor(time.Hour) },
			attempts: "00:00:00 codex", failure: "No entry of fallback is left",
		},
		"wait for the soonest": {
			entries: "codex wait", codex: func() error { return limitFor(3 * time.Hour) }, attempts: "02:00:01 claude",
		},
		"wait first": {entries: "WAIT codex", attempts: "02:00:01 claude"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				failures := map[string][]error{"claude": {limitFor(2 * time.Hour), nil}}
				if c.codex != nil {
					failures["codex"] = []error{c.codex()}
				}
				w := newWorld(Options{Unattended: true, Fallback: strings.Fields(c.entries)}, failures)
				if err := w.run(t.Context()); c.failure == "" {
					require.NoError(t, err)
				} else {
					assert.Regexp(t, c.failure, err)
				}
				assert.Equal(t, c.attempts, w.attempts[len(w.attempts)-1])
				if c.notice != "" {
					assert.Contains(t, w.notices, c.notice)
				}
				assert.Empty(t, w.chosen, "it is for one turn")
			})
		})
	}
}

func TestFallbackDoesNotWaitForDays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		options := Options{Unattended: true, Fallback: []string{"wait", "codex"}}
		w := newWorld(options, map[string][]error{"claude": {limitFor(48 * time.Hour)}})
		require.NoError(t, w.run(t.Context()))
		assert.Equal(t, []string{"00:00:00 claude", "00:00:00 codex"}, w.attempts)
	})
}

func TestSubagentsShareOneQuestion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(Options{}, map[string][]error{"claude": {errUnknown}}, "switch:ollama/a")
		var subagents sync.WaitGroup
		for range 3 {
			subagents.Go(func() { assert.NoError(t, w.run(t.Context())) })
		}
		subagents.Wait()
		assert.Len(t, w.questions, 1)
		assert.Len(t, w.attempts, 6)
	})
}
