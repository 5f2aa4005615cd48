package session_test

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session"
	"agentls/session/stored"
)

// stall makes the store's next load or delete of a session wait. It returns once that has begun.
func (w *world) stall(id string, work func()) (finish func()) {
	begun, released, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
	w.store.before.Store(id, func() {
		close(begun)
		<-released
	})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-begun:
	case <-done:
		w.t.Fatal("the work did not reach the store")
	}
	return func() {
		close(released)
		<-done
	}
}

func TestASessionThatIsSlowToOpenHoldsUpNoOther(t *testing.T) {
	w := newWorld(t, echo)
	slow := w.create()
	slow.turn("hello")
	slow.subscription.Close()
	<-slow.Context().Done() // Its turn may hold it open a moment longer.
	defer w.stall(slow.ID(), func() { w.attach(slow.ID()) })()

	other := w.create()
	assert.Equal(t, "hello", other.turn("hello"))
	other.subscription.Close()
}

func TestASlowDeleteHoldsUpNoDraft(t *testing.T) {
	w := newWorld(t, echo)
	doomed, other := w.create(), w.create()
	defer w.stall(doomed.ID(), func() { assert.NoError(t, doomed.Delete(doomed.client)) })()

	for _, v := range []*window{doomed, other} {
		v.write("typed on")
		assert.Equal(t, "typed on", v.catchUp().Draft.Text)
	}
}

func TestAFeaturesValueIsStoredAndForked(t *testing.T) {
	const pins stored.Key[[]string] = "pins"
	w := newWorld(t, echo)
	v := w.create()
	v.turn("hello")
	pins.Change(v, func(all *[]string) { *all = []string{"a"} })
	fork, err := v.Fork("fork", "")
	require.NoError(t, err)
	v.subscription.Close()

	for _, id := range []string{v.ID(), fork.ID} {
		assert.Equal(t, []string{"a"}, pins.Get(w.attach(id)))
	}
}

// The release kept these two as fields of the record.
func TestStoredValuesStandBesideTheRecordsFields(t *testing.T) {
	var record session.Record
	require.NoError(t, json.Unmarshal([]byte(`{"head":3,"applied":{"t":[]},"bufferEdits":{}}`), &record))
	assert.Equal(t, session.Record{Head: 3, Values: stored.Values{"applied": []byte(`{"t":[]}`), "bufferEdits": []byte(`{}`)}}, record)
}
