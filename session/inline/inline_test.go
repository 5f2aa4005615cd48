package inline

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/base/environ"
	"agentls/session/config"
	"agentls/session/workspace"
)

// rig is a completer whose clock is synctest's, with a model that takes its time.
type rig struct {
	*Completer
	t        *testing.T
	dir      string
	takes    time.Duration
	fault    error
	asked    []string
	aborted  int
	warnings []string

	flying, reads, opens atomic.Int32
}

type noTrust struct{ config.Store }

func (noTrust) Trusted(string) (string, error) { return "", nil }

func inRig(t *testing.T, test func(*testing.T, *rig)) {
	dir := workspace.RealPath(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, dir: dir, takes: 100 * time.Millisecond}
		r.Completer = New(t.Context(), Host{
			Env: environ.Env{"HOME=" + filepath.Join(dir, "home"), "AGENTLS_COMPLETION_MODEL=ollama/coder"},
			Hub: workspace.NewHub(), Warn: func(message string) { r.warnings = append(r.warnings, message) },
			Open: func(context.Context, config.Config) (Model, error) { r.opens.Add(1); return r, nil },
			Folder: func(dir string) (config.Folder, error) {
				r.reads.Add(1)
				return config.Folder{Store: noTrust{}, PolicyDir: filepath.Join(dir, "etc"), Origin: dir, Cwd: dir}, nil
			},
		})
		r.ChangeFolders([]string{dir}, nil)
		test(t, r)
		time.Sleep(time.Minute)
	})
}

func (r *rig) Fill(ctx context.Context, gap Gap) (Reply, error) {
	assert.EqualValues(r.t, 1, r.flying.Add(1), "requests in flight")
	defer r.flying.Add(-1)
	r.asked = append(r.asked, gap.Before)
	select {
	case <-time.After(r.takes):
		return Reply{Text: "one two"}, r.fault
	case <-ctx.Done():
		r.aborted++
		return Reply{}, ctx.Err()
	}
}

// post starts a request, and returns a function that waits for its text or its error.
func (r *rig) post(ctx context.Context, text string) func() string {
	request := at(text)
	request.Path = filepath.Join(r.dir, request.Path)
	wait, result := r.Begin(ctx, request), make(chan string, 1)
	go func() {
		suggestion, err := wait()
		if err != nil {
			suggestion.Text = err.Error()
		}
		result <- suggestion.Text
	}()
	synctest.Wait()
	return func() string { defer synctest.Wait(); return <-result }
}

func (r *rig) suggest(text string) string { return r.post(r.t.Context(), text)() }

func (r *rig) write(name, text string) {
	require.NoError(r.t, os.MkdirAll(filepath.Dir(filepath.Join(r.dir, name)), 0o700))
	require.NoError(r.t, os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o600))
}

const cancelled = "context canceled"

func TestTheLatestStateWins(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		first, second, third := r.post(t.Context(), "a‸"), r.post(t.Context(), "ab‸"), r.post(t.Context(), "abc‸")
		assert.Equal(t, []string{cancelled, cancelled, "one two"}, []string{first(), second(), third()})
		assert.Equal(t, []string{"a", "abc"}, r.asked)

		r.post(t.Context(), "here‸")
		began := time.Now()
		assert.Equal(t, "one two", r.suggest("elsewhere‸"))
		assert.Equal(t, r.takes, time.Since(began), "an answer that cannot serve is not waited for")
	})
}

func TestWhatIsTypedWhileTheModelWorksCountsAsTypedAlong(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.post(t.Context(), "x = ‸")
		assert.Equal(t, "e two", r.suggest("x = on‸"))
		assert.Equal(t, "ne two", r.suggest("x = o‸"))
		assert.Len(t, r.asked, 1)
		assert.Equal(t, "one two", r.suggest("x = o!‸"))
		assert.Equal(t, "ne two", r.suggest("x = o‸"), "back from a slip")
		assert.Len(t, r.asked, 2)
	})
}

func TestACancelEndsTheRequestUnlessItIsAskedAgain(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.takes = 10 * time.Second
		for _, again := range []bool{false, true} {
			ctx, cancel := context.WithCancel(t.Context())
			wait := r.post(ctx, "a‸")
			cancel()
			assert.Equal(t, cancelled, wait())
			if again {
				assert.Equal(t, "one two", r.suggest("a‸"))
			}
			time.Sleep(grace)
			synctest.Wait()
			assert.Equal(t, 1, r.aborted)
		}
		assert.Len(t, r.asked, 2)
		assert.Empty(t, r.warnings)
	})
}

func TestAFaultIsToldOnceAndStartsNoStorm(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.fault = errors.New("it is down")
		keys := 0
		typeFor := func(span time.Duration) (last string) {
			for end := time.Now().Add(span); time.Now().Before(end); time.Sleep(time.Second) {
				keys++
				last = r.suggest(strings.Repeat("b", keys) + "‸")
			}
			return last
		}
		assert.Empty(t, typeFor(3*time.Minute))
		assert.Len(t, r.asked, 7)
		assert.EqualValues(t, 7, r.opens.Load(), "a new key may help")
		r.fault = nil
		assert.Equal(t, "one two", typeFor(time.Minute))
		r.fault = errors.New("it is down")
		typeFor(5 * time.Second)
		assert.Equal(t, []string{"No inline completion: it is down"}, r.warnings)

		r.fault, r.asked = &Failure{Cause: "Too many", Advice: "Wait.", Wait: time.Hour}, nil
		typeFor(90 * time.Second)
		assert.Len(t, r.asked, 1)
		assert.Len(t, r.warnings, 2)
	})
}

func TestSettingsAreNotReadAtEachKeyAndANewRuleSoonHolds(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		for i := range 30 {
			require.NotEmpty(t, r.suggest("a"+strings.Repeat("b", i)+"‸"))
		}
		assert.EqualValues(t, 3, r.reads.Load())
		assert.EqualValues(t, 1, r.opens.Load())
		r.write(".agentls/config.toml", "permissions.deny = ['read(a.go)']")
		time.Sleep(maxAge)
		assert.Empty(t, r.suggest("c‸"))
		assert.Len(t, r.asked, 30)
	})
}

func TestThePolicyHolds(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		for _, policy := range []string{"deny = ['read(*.go)']", "allowed_agents = ['copilot']", "broken = "} {
			r.write("etc/policy.toml", policy)
			r.Saved()
			assert.Empty(t, r.suggest("a‸"), policy)
			time.Sleep(maxPause)
		}
		assert.Empty(t, r.asked)
		require.Len(t, r.warnings, 2)
		assert.Contains(t, r.warnings[0], "does not allow the agent native")
	})
}
