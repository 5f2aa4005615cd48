package conn

import (
	"slices"
	"strings"

	"agentls/server/api"
	"agentls/session/state"
)

// publisher decides when a prompt or a draft is sent, and whether a draft from elsewhere is shown.
// It has no clock and does no I/O: after each event its driver asks nextPrompt, and then nextDraft.
type publisher struct {
	// seq is the last draftSeq used. A connection's publishers share it, so that it
	// still counts up when a session is opened again.
	seq *int64
	// shown is the composer's content, with the last version that it is known to include.
	shown state.Draft
	// theirs is the last draft that came from elsewhere.
	theirs state.Draft
	// shared are the attachments that the server is known to have.
	shared []state.Attachment

	// wrote tells that shown was typed or submitted here.
	wrote bool

	pending  bool // shown has not been sent
	stalled  bool // the last request failed, so only new input tries again
	inFlight bool
	pausing  bool
	flushing bool

	// holding is set from a slash command until its answer, and until a session that it names is open.
	// What is typed meanwhile may belong to that session.
	holding bool
	waiting []*prompt // Not yet sent.
	sending []*prompt // Sent, and not yet answered.
}

// prompt is a submitted text. One with Force is not the composer's, and leaves the draft alone.
type prompt struct {
	api.SendParams
	done Answered
}

func (p *prompt) isCommand() bool { return strings.HasPrefix(p.Text, "/") }

func (p *publisher) edit(draft state.Draft) {
	draft.Version = p.shown.Version
	p.shown = draft
	p.pending, p.stalled, p.wrote = true, false, true
}

// flush lets what is pending skip the pause.
func (p *publisher) flush() {
	p.flushing = p.pending
	p.stalled = false
}

// nextDraft returns the draft/update to send now, if there is one.
func (p *publisher) nextDraft() (api.DraftParams, bool) {
	if !p.pending || p.holding || p.stalled || p.inFlight || p.pausing && !p.flushing {
		return api.DraftParams{}, false
	}
	p.pending, p.flushing, p.pausing, p.inFlight = false, false, false, true
	*p.seq++
	shown := p.shown
	params := api.DraftParams{DraftSeq: *p.seq, Text: shown.Text, Cursor: &shown.Cursor, BaseVersion: &shown.Version}
	if len(p.shared) > 0 && slices.Equal(shown.Attachments, p.shared) {
		params.KeepAttachments = true
	} else {
		params.Attachments = shown.Attachments
	}
	p.shared = shown.Attachments
	return params, true
}

// acknowledged starts the pause, which lasts until pauseOver.
func (p *publisher) acknowledged(version int64) {
	p.inFlight, p.pausing = false, true
	p.shown.Version = max(p.shown.Version, version)
}

func (p *publisher) pauseOver() { p.pausing = false }

func (p *publisher) failed() {
	p.stalled = !p.pending
	p.inFlight, p.pending = false, true
	p.shared = nil
}

func (p *publisher) submit(prompt *prompt) {
	p.waiting = append(p.waiting, prompt)
	if !prompt.Force {
		p.shown = state.Draft{Version: p.shown.Version}
		p.pending, p.flushing, p.wrote = false, false, true
	}
}

// nextPrompt returns the chat/send to send now, or nil.
func (p *publisher) nextPrompt() *prompt {
	if p.holding || len(p.waiting) == 0 {
		return nil
	}
	next := p.waiting[0]
	p.waiting = slices.Delete(p.waiting, 0, 1)
	p.sending = append(p.sending, next)
	p.holding = next.isCommand()
	if !next.Force {
		*p.seq++
		next.DraftSeq = new(*p.seq)
		p.shared = nil
	}
	return next
}

// answered returns the draft that the composer must put ahead of its text: one that a command
// such as /stop has written, and that input since would overwrite. After a switchTo the hold goes on.
func (p *publisher) answered(answered *prompt, sent state.Sent, failed bool) (handedBack state.Draft) {
	p.sending = slices.DeleteFunc(p.sending, func(other *prompt) bool { return other == answered })
	if !answered.isCommand() && sent.SwitchTo == "" {
		return state.Draft{}
	}
	p.holding = sent.SwitchTo != ""
	if failed || p.holding || p.settled() || p.theirs.Version <= p.shown.Version {
		return state.Draft{}
	}
	p.shown.Version = p.theirs.Version
	return p.theirs
}

// release ends the hold, when the other session has not opened.
func (p *publisher) release() { p.holding = false }

// handOver gives up the prompts that wait, for the other session.
func (p *publisher) handOver() []*prompt {
	waiting := p.waiting
	p.waiting = nil
	return waiting
}

// unsent returns the prompts that the server has not acknowledged, oldest first.
func (p *publisher) unsent() []*prompt { return slices.Concat(p.sending, p.waiting) }

// receive reports whether a draft from the server replaces the composer.
func (p *publisher) receive(draft state.Draft, own bool) bool {
	if !own {
		p.theirs = draft
		p.shared = nil
		return p.catchUp()
	}
	if p.theirs.Version > p.shown.Version && len(p.shown.Attachments) > 0 {
		p.pending = true // Ours has overwritten theirs, and may have kept their attachments.
	}
	p.shown.Version = max(p.shown.Version, draft.Version)
	return false
}

// catchUp reports whether the last draft from elsewhere replaces the composer now.
// One that was written after ours can still overtake the answer to ours.
func (p *publisher) catchUp() bool {
	if !p.settled() || p.theirs.Version <= p.shown.Version {
		return false
	}
	p.shown = p.theirs
	p.wrote = false
	return true
}

// resync is receive for a snapshot's draft. One that is older than the composer
// comes from a server that crashed before it had saved, and gets the text again.
func (p *publisher) resync(draft state.Draft) bool {
	p.stalled = false
	if draft.Version < p.shown.Version {
		p.shown.Version = draft.Version
		p.pending = true
	}
	return p.receive(draft, false)
}

// overrule has the composer sent in place of a snapshot's draft. It claims not to have seen
// that, so that the server keeps in the history whatever it displaces.
func (p *publisher) overrule(draft state.Draft) {
	p.theirs = state.Draft{}
	p.shared = nil
	p.shown.Version = draft.Version - 1
	p.pending, p.stalled = true, false
}

// adopt shows a snapshot's draft, whatever its version.
func (p *publisher) adopt(draft state.Draft) {
	p.theirs, p.shown = draft, draft
	p.shared = nil
	p.pending = false
}

// settled reports whether the server has all that was typed in the composer.
func (p *publisher) settled() bool {
	typed := func(prompt *prompt) bool { return !prompt.Force }
	return !p.pending && !p.inFlight && !slices.ContainsFunc(p.unsent(), typed)
}
