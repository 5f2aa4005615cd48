package acp

import (
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"agentls/internal/dev/scripted"
	"agentls/session"
	"agentls/session/state"
)

func (w *window) steer(text string) state.Sent {
	w.t.Helper()
	sent, err := w.input.Send(w.Session, w.client, session.Prompt{Text: text, Delivery: state.DeliverySteer})
	require.NoError(w.t, err)
	return sent
}

// item returns one of the transcript as it is now.
func (w *window) item(id string) state.Item {
	view := w.Snapshot()
	return view.Items[view.ItemIndex(id)]
}

func TestSteeringThatTheAgentDoesNotAnswerArrivesOnce(t *testing.T) {
	for outcome, want := range map[string]string{
		"promptRequired": "heard: turn left", "failed": "heard: turn left", "error": "heard: turn left",
		"dropped": "heard: turn left", "unanswered": "heard: " + goOnPrompt, "startedNewTurn": "heard: " + goOnPrompt,
	} {
		t.Run(outcome, func(t *testing.T) {
			w := newFakeRig(t, "steer "+outcome).open()
			first := w.send("wait")
			w.awaitText("waiting")
			steered := w.steer("turn left")
			assert.Equal(t, want, textOf(w.finish()))
			assert.Equal(t, w.item(first.ItemID).TurnID, w.item(steered.ItemID).TurnID)
			assert.Equal(t, "heard: next", w.turn("next"))
		})
	}
}

func TestAnAgentWithoutSteeringQueues(t *testing.T) {
	w := newFakeRig(t, "").open()
	first := w.send("pid", askToRun("make"), "pid")
	w.approval()
	steered := w.steer("turn left")
	w.answer(state.OptionAllow)
	assert.Equal(t, "heard: turn left", textOf(w.finish()))
	assert.NotEqual(t, w.item(first.ItemID).TurnID, w.item(steered.ItemID).TurnID)
}

// heard counts a text in the model's latest request.
func heard(model *scripted.Server, text string) int {
	return strings.Count(string(latest(model).Body), text)
}

func latest(model *scripted.Server) scripted.Request {
	requests := slices.DeleteFunc(model.Requests(), func(r scripted.Request) bool { return len(r.Tools) == 0 })
	return requests[len(requests)-1]
}

// ponder is a reply that says a word, and then never ends.
func ponder(t *testing.T, word string) scripted.Reply {
	gate := scripted.NewGate()
	t.Cleanup(gate.Release)
	return scripted.Reply{Text: word, Gate: gate}
}

func TestRealAgentsAreSteered(t *testing.T) {
	eachReal(t, []string{"claude", "codex"}, func(t *testing.T, r *rig, agent realAgent) {
		obey := agent.script(r)
		model := agent.serve(r, func(request scripted.Request) scripted.Reply {
			// A command's result is pondered too, so that only steering can end the turn.
			switch last := request.Last(); {
			case strings.Contains(last.Text, "do:say"), strings.Contains(last.Text, "do:run"):
				return obey(request)
			case last.Role == "tool":
				return ponder(t, "Hmm")
			default:
				return ponder(t, "Pondering "+last.Text[strings.LastIndex(last.Text, " ")+1:])
			}
		})
		r.write(r.path(".env"), "DB_PASSWORD=dummy0123secret\n")
		r.write(r.path("a.txt"), "attached text\n")
		r.write(r.path("a.png"), onePixel())
		w := r.open()

		first := w.send("think one")
		w.awaitText("Pondering one")
		steered := w.steer("see @a.txt and @a.png with dummy0123secret\ndo:say left")
		assert.Contains(t, textOf(w.finish(), state.ItemAssistant), "Said left")
		assert.Equal(t, w.item(first.ItemID).TurnID, w.item(steered.ItemID).TurnID)
		assert.Equal(t, []int{1, 1, 0}, []int{heard(model, "do:say left"), heard(model, "attached text"), heard(model, "dummy0123secret")})
		assert.Equal(t, 1, heard(model, "image/png"))

		w.send("do:run touch a")
		w.approval()
		assert.Equal(t, []string{"mistaken"}, w.TakeBack(w.steer("mistaken").ItemID).Prompts, "it waits for the step's end")
		w.steer("do:say right")
		w.answer(state.OptionAllow)
		assert.Contains(t, textOf(w.finish(), state.ItemAssistant), "Said right")
		assert.FileExists(t, r.path("a"))

		for _, option := range []string{state.OptionAllow, state.OptionDeny} {
			w.send("do:run touch " + option)
			require.NoError(t, w.Respond(w.approval().ID, state.Answer{OptionID: option, Text: "do:say noted " + option}))
			assert.Contains(t, textOf(w.finish()), "Said noted "+option)
		}

		w.send("do:run touch b")
		w.approval()
		w.steer("do:say after all")
		w.answer(state.OptionDeny)
		assert.Contains(t, textOf(w.finish()), "Said after all")

		w.send("do:run touch c")
		w.approval()
		w.steer("never mind")
		assert.Equal(t, []string{"never mind"}, w.Cancel().Prompts)
		w.finish()

		w.send("think two")
		w.awaitText("Pondering two")
		w.steer("think three")
		w.awaitText("Pondering three")
		w.Cancel()
		w.finish()

		// A cancel right after the steering may come before or after the agent has kept it.
		w.send("think four")
		w.awaitText("Pondering four")
		late := w.steer("think five")
		w.await("the steering", func() bool { return !w.item(late.ItemID).Queued() })
		w.Cancel()
		w.finish()

		w.turn("do:say end")
		for text, count := range map[string]int{
			"do:say left": 1, "do:say right": 1, "do:say noted allow": 1, "do:say noted deny": 1, "do:say after all": 1,
			"think three": 1, "think five": 1, "mistaken": 0, "never mind": 0,
		} {
			assert.Equal(t, count, heard(model, text), text)
		}
	})
}

func onePixel() string {
	var file strings.Builder
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, 1, 1))) // A builder cannot fail.
	return file.String()
}
