package conn

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/session/state"
)

type vectors struct {
	Reducer []struct {
		Name        string
		Start, Want state.Snapshot
		Updates     []state.Update
	}
	Publisher []struct {
		Name    string
		Version int64
		Steps   []step
	}
}

type step struct {
	Do, Text          string
	Version, DraftSeq int64
	Own, Replaces     bool
	Sends             *sent
}

type sent struct {
	DraftSeq, BaseVersion int64
	Text                  string
}

func loadVectors(t *testing.T) (v vectors) {
	data, err := os.ReadFile("../testdata/vectors.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &v))
	require.NotEmpty(t, v.Reducer)
	require.NotEmpty(t, v.Publisher)
	return v
}

func TestReducerVectors(t *testing.T) {
	for _, vector := range loadVectors(t).Reducer {
		t.Run(vector.Name, func(t *testing.T) {
			for _, update := range vector.Updates {
				vector.Start.Reduce(update)
			}
			assert.Equal(t, vector.Want, vector.Start)
		})
	}
}

func TestPublisherVectors(t *testing.T) {
	for _, vector := range loadVectors(t).Publisher {
		t.Run(vector.Name, func(t *testing.T) {
			p := &publisher{seq: new(int64), shown: state.Draft{Version: vector.Version}}
			for i, step := range vector.Steps {
				step.take(t, p)
				var got *sent
				if params, ok := p.next(); ok {
					got = &sent{DraftSeq: params.DraftSeq, BaseVersion: *params.BaseVersion, Text: params.Text}
				}
				require.Equal(t, step.Sends, got, "step %d: %s", i, step.Do)
			}
		})
	}
}

func (s step) take(t *testing.T, p *publisher) {
	switch draft := (state.Draft{Text: s.Text, Version: s.Version}); s.Do {
	case "edit":
		p.edit(draft)
	case "flush":
		p.flush()
	case "wait":
		p.pauseOver()
	case "ack":
		p.acknowledged(s.Version)
	case "fail":
		p.failed()
	case "submit":
		assert.Equal(t, s.DraftSeq, p.submit())
	case "submitAnswered":
		p.submitAnswered()
	case "receive":
		assert.Equal(t, s.Replaces, p.receive(draft, s.Own), "receive %q", s.Text)
	case "catchUp":
		assert.Equal(t, s.Replaces, p.catchUp(), "catchUp")
	case "snapshot":
		assert.Equal(t, s.Replaces, p.resync(draft), "snapshot %q", s.Text)
	default:
		t.Fatalf("unknown step %q", s.Do)
	}
}
