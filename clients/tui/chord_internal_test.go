package tui

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"agentls/session/state"
)

// Time is synctest's own, so these sleeps take none.
func TestAChordAllowsOnlyACardThatWasInView(t *testing.T) {
	const allow, moment = "\x1d", 300 * time.Millisecond
	type scene struct {
		*app
		card  func(id string)
		press func(keys string)
	}
	for name, test := range map[string]struct {
		play func(s scene)
		want []string
	}{
		"as a byte":           {func(s scene) { s.press(allow) }, []string{"a"}},
		"by kitty's protocol": {func(s scene) { s.press("\x1b[93;5u") }, []string{"a"}},
		"by modifyOtherKeys":  {func(s scene) { s.press("\x1b[27;5;93~") }, []string{"a"}},
		"pasted":              {func(s scene) { s.press("\x1b[200~" + allow + "\x1b[201~") }, nil},
		"after Esc":           {func(s scene) { s.press("\x1b" + allow + "\x1by\x1b]") }, nil},
		"not offered":         {func(s scene) { s.press("\x1e") }, nil},
		"another client answered": {func(s scene) {
			s.card("b")
			time.Sleep(moment)
			s.press(allow)
		}, nil},
		"Tab and Enter under a draft": {func(s scene) { s.press("!ls sr\t\r") }, []string{"a"}},
		"the same as a card comes": {func(s scene) {
			s.press("!ls sr")
			s.card("b")
			s.press("\t\r")
		}, nil},
		"again after a pause": {func(s scene) {
			s.card("b")
			s.press(allow)
			time.Sleep(time.Second)
			s.press(allow)
		}, []string{"b"}},
		"held down": {func(s scene) {
			s.press(allow)
			s.card("b")
			time.Sleep(660 * time.Millisecond) // X11 waits longest before it repeats.
			for range 100 {
				s.press(allow)
				time.Sleep(40 * time.Millisecond)
			}
		}, []string{"a"}},
		"it came behind a picker": {func(s scene) {
			s.update(func() { s.picker = &picker{} })
			s.card("b")
			time.Sleep(time.Second)
			s.update(func() { s.picker = nil })
			s.press(allow)
		}, nil},
		"amended elsewhere": {func(s scene) {
			s.update(func() { s.dock.question.Review.Amended = &state.Diff{Patch: "other"} })
			s.press(allow)
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var allowed []string
				a := detached(80, 24)
				s := scene{app: a, press: func(keys string) { a.update(func() { a.feed([]byte(keys)) }) }}
				s.card = func(id string) {
					q := &question{answer: func(state.Answer) { allowed = append(allowed, id) }}
					q.ID, q.Answers = id, []state.AnswerRow{{Kind: state.RowOption, OptionID: state.OptionAllow, Key: state.KeyAllow}}
					a.update(func() { a.dock.show(q, true) })
				}
				s.card("a")
				time.Sleep(time.Second)
				test.play(s)
				assert.Equal(t, test.want, allowed)
			})
		})
	}
}
