package retry

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/session/history"
	"agentls/session/state"
)

// pastOf has a turn for each word, which is its prompt. With "!" the turn failed, and with "?" before it began.
func pastOf(turns string) (past history.Past) {
	for i, word := range strings.Fields(turns) {
		id, text := string(rune('1'+i)), strings.TrimRight(word, "!?")
		past.Items = append(past.Items, state.Item{ID: id, TurnID: id, Kind: state.ItemUser, Text: text})
		if text != word {
			past.Items = append(past.Items, state.Item{TurnID: id, Kind: state.ItemNotice, Retryable: true})
		}
		if !strings.HasSuffix(word, "?") {
			past.Messages = append(past.Messages, history.Message{ID: past.Head + 1, Parent: past.Head, TurnID: id})
			past.Head++
		}
	}
	past.Items = append(past.Items, state.Item{Kind: state.ItemNotice, Text: "Model: another"})
	return past
}

func TestFind(t *testing.T) {
	for turns, want := range map[string]string{
		"":                       "nothing to retry",
		"a! b":                   "nothing to retry",
		"a! /retry":              "nothing to retry",
		"a /compact":             "nothing to retry",
		"/fix!":                  "send /fix again",
		"a b!":                   "go on with b",
		"a! /retry! /retry?":     "go on with a",
		"a! /compact /retry!":    "go on with a",
		"a b? /retry?":           "record b",
		"a b? /retry!":           "go on with b",
		"a! /compact! /retry!":   "record /compact",
		"a! /compact! /retry":    "go on with a",
		"a /compact! /retry":     "nothing to retry",
		"a! /compact! /compact ": "go on with a",
	} {
		task, err := Find(pastOf(turns), Untaken{})
		got := "record " + task.Text
		if err != nil {
			got = err.Error()
		} else if task.Begun {
			got = "go on with " + task.Text
		}
		assert.Contains(t, got, want, turns)
	}
}

func TestARetryBelongsToItsPromptsTurn(t *testing.T) {
	items := pastOf("a b! /compact /retry! /retry c").Items
	for turn, first := range map[string]string{"1": "1", "2": "2", "3": "3", "4": "2", "5": "2", "6": "6"} {
		assert.Equal(t, first, FirstTurn(items, turn), turn)
	}
}
