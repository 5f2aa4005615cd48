package conn

import (
	"agentls/server/api"
	"agentls/session/state"
)

// publisher decides when a draft is sent, and whether one from elsewhere is shown.
// It has no clock and does no I/O: after each event its driver asks next.
type publisher struct {
	// seq is the last draftSeq used. A connection's publishers share it, so that it
	// still counts up when a session is opened again.
	seq *int64
	// shown is the composer's content, with the last version that it is known to include.
	shown state.Draft
	// theirs is the last draft that came from elsewhere.
	theirs state.Draft

	// wrote tells that shown was typed or submitted here.
	wrote bool

	pending  bool // shown has not been sent
	held     bool // the last request failed, so only new input tries again
	inFlight bool
	pausing  bool
	flushing bool
	submits  int // sent, and not yet answered
}

func (p *publisher) edit(draft state.Draft) {
	draft.Version = p.shown.Version
	p.shown, p.pending, p.held, p.wrote = draft, true, false, true
}

// flush lets what is pending skip the pause.
func (p *publisher) flush() { p.flushing, p.held = p.pending, false }

// next returns the request to send now, if there is one.
func (p *publisher) next() (api.DraftParams, bool) {
	if !p.pending || p.held || p.inFlight || p.pausing && !p.flushing {
		return api.DraftParams{}, false
	}
	p.pending, p.flushing, p.pausing, p.inFlight = false, false, false, true
	*p.seq++
	return api.DraftParams{
		DraftSeq: *p.seq, Text: p.shown.Text, Cursor: new(p.shown.Cursor),
		Attachments: p.shown.Attachments, BaseVersion: new(p.shown.Version),
	}, true
}

// acknowledged starts the pause, which lasts until pauseOver.
func (p *publisher) acknowledged(version int64) {
	p.inFlight, p.pausing = false, true
	p.shown.Version = max(p.shown.Version, version)
}

func (p *publisher) pauseOver() { p.pausing = false }

func (p *publisher) failed() {
	p.inFlight, p.held, p.pending = false, !p.pending, true
}

// submit empties the composer, and returns the draftSeq for chat/send.
func (p *publisher) submit() int64 {
	p.shown, p.pending, p.flushing = state.Draft{Version: p.shown.Version}, false, false
	p.wrote = true
	p.submits++
	*p.seq++
	return *p.seq
}

func (p *publisher) submitAnswered() { p.submits-- }

// receive reports whether a draft from the server replaces the composer.
func (p *publisher) receive(draft state.Draft, own bool) bool {
	if own {
		p.shown.Version = max(p.shown.Version, draft.Version)
		return false
	}
	p.theirs = draft
	return p.catchUp()
}

// catchUp reports whether the last draft from elsewhere replaces the composer now.
// One that was written after ours can still overtake the answer to ours.
func (p *publisher) catchUp() bool {
	if !p.settled() || p.theirs.Version <= p.shown.Version {
		return false
	}
	p.shown, p.wrote = p.theirs, false
	return true
}

// resync is receive for a snapshot's draft. One that is older than the composer
// comes from a server that crashed before it had saved, and gets the text again.
func (p *publisher) resync(draft state.Draft) bool {
	p.held = false
	if draft.Version < p.shown.Version {
		p.shown.Version, p.pending = draft.Version, true
	}
	return p.receive(draft, false)
}

// overrule has the composer sent in place of a snapshot's draft. It claims not to have seen
// that, so that the server keeps in the history whatever it displaces.
func (p *publisher) overrule(draft state.Draft) {
	p.theirs, p.shown.Version = draft, draft.Version-1
	p.pending, p.held = true, false
}

// adopt shows a snapshot's draft, whatever its version.
func (p *publisher) adopt(draft state.Draft) { p.theirs, p.shown, p.pending = draft, draft, false }

// settled reports whether the server has all that was typed.
func (p *publisher) settled() bool { return !p.pending && !p.inFlight && p.submits == 0 }
