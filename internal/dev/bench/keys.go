//go:build linux

package main

import (
	"math/rand/v2"
	"strings"
	"time"
)

const (
	// alphabet's letters form no words, so a run of them is on the screen only where it was typed.
	alphabet     = "zqxjkvwy"
	rounds       = 4
	keysPerRound = 60
	// unscored keys open a round. Until there are that many, other text could match them.
	unscored    = 8
	keyInterval = 35 * time.Millisecond
)

// round is one line of typing, with when each key was sent and when it became visible.
type round struct {
	text       string
	sent, seen []time.Time
}

// newRound returns the round with this number, which is the same for every program.
func newRound(number int) *round {
	random := rand.New(rand.NewPCG(uint64(number), 0))
	text := make([]byte, keysPerRound)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return &round{text: string(text)}
}

// observe takes a state of the screen. A key is visible once the line shows up to it.
func (r *round) observe(screen string, at time.Time) {
	for next := len(r.seen); next < len(r.sent); next++ {
		if !at.After(r.sent[next]) || !strings.Contains(screen, r.text[:next+1]) {
			return
		}
		r.seen = append(r.seen, at)
	}
}

// missing counts the keys from the first that has not shown.
func (r *round) missing() int { return len(r.sent) - len(r.seen) }

func (r *round) latencies() (scored []time.Duration) {
	for i := unscored; i < len(r.seen); i++ {
		scored = append(scored, r.seen[i].Sub(r.sent[i]))
	}
	return scored
}
