package conn

import (
	"cmp"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/server/api"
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
	Do, Text, SwitchTo, Returns  string
	Version                      int64
	Own, Replaces, Force, Failed bool
	Attachments, Moves           []string
	Prompts                      []sent
	Sends                        *sent
}

type sent struct {
	DraftSeq, BaseVersion int64
	Text                  string
	Attachments           []string
	KeepAttachments       bool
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
				var prompts []sent
				for next := p.nextPrompt(); next != nil; next = p.nextPrompt() {
					prompts = append(prompts, sent{DraftSeq: *cmp.Or(next.DraftSeq, new(int64)), Text: next.Text})
				}
				require.Equal(t, step.Prompts, prompts, "step %d: %s", i, step.Do)
				var got *sent
				if params, ok := p.nextDraft(); ok {
					got = &sent{DraftSeq: params.DraftSeq, BaseVersion: *params.BaseVersion, Text: params.Text, KeepAttachments: params.KeepAttachments}
					for _, attachment := range params.Attachments {
						got.Attachments = append(got.Attachments, attachment.Data)
					}
				}
				require.Equal(t, step.Sends, got, "step %d: %s", i, step.Do)
			}
		})
	}
}

func (s step) take(t *testing.T, p *publisher) {
	draft := state.Draft{Text: s.Text, Version: s.Version}
	for _, name := range s.Attachments {
		draft.Attachments = append(draft.Attachments, state.Attachment{Data: name})
	}
	switch s.Do {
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
		p.submit(&prompt{SendParams: api.SendParams{Text: s.Text, Force: s.Force}})
	case "submitAnswered":
		assert.Equal(t, s.Returns, p.answered(p.unsent()[0], state.Sent{SwitchTo: s.SwitchTo}, s.Failed).Text)
	case "release":
		p.release()
	case "handOver":
		var moves []string
		for _, moved := range p.handOver() {
			moves = append(moves, moved.Text)
		}
		assert.Equal(t, s.Moves, moves)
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
