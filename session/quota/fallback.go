package quota

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentls/internal/base/settings"
)

const (
	retryHint    = "`agentls run -c /retry` goes on from here."
	fallbackHint = `To have a run wait or switch by itself, set fallback, such as fallback = ["codex", "wait"].`
)

// fallBack decides by the next entry of the setting that can be followed.
func (r *Relay) fallBack(ctx context.Context) (Candidate, error) {
	if r.options.Alone {
		return Candidate{}, r.stop("/retry in its session goes on from here.")
	}
	entries := r.options.Fallback
	if len(entries) == 0 {
		return Candidate{}, r.stop(retryHint + " " + fallbackHint)
	}
	if latest := r.latest(); latest.Name == r.current.Name && r.entry < len(entries) {
		r.turn.Notice(r.describe(latest))
	}
	for ; r.entry < len(entries); r.entry++ {
		name := entries[r.entry]
		if isWait(name) { // It stays the next entry for as long as waiting may help.
			soonest := slices.MinFunc(r.limited, func(a, b limited) int { return r.due(a).Compare(r.due(b)) })
			if r.mayWaitUnasked(soonest) {
				return r.wait(ctx, soonest)
			}
			r.skip(name, errors.New("no limit is about to end"))
			continue
		}
		who, err := r.find(name)
		if err != nil {
			r.skip(name, err)
			continue
		}
		r.entry++
		r.turn.Notice(fmt.Sprintf("Going on with %s, from the setting fallback, for this turn only.", who.Name))
		return who, nil
	}
	return Candidate{}, r.stop("No entry of fallback is left. " + retryHint)
}

func isWait(entry string) bool { return strings.EqualFold(entry, settings.FallbackWait) }
