package conn

import (
	"agentls/server/api"
	"agentls/session/state"
)

// Review keeps a client's card and an open approval's review in step. Like a Composer,
// it never blocks, and belongs to the goroutine that receives the client's events.
type Review struct {
	client                *Client
	sessionID, approvalID string
	// stored is the review as the server last told it.
	stored state.Review
	// ours holds what was changed here, until the server has all of it.
	ours     state.ReviewChange
	pending  bool // The latest of ours has not been sent.
	inFlight int
	// noted tells that the note was last typed here.
	noted bool
}

// Shown returns the review to show: the server's, under what is still on its way there.
func (r *Review) Shown() state.Review {
	shown := r.stored
	if r.ours.Note != nil {
		shown.Note = *r.ours.Note
	}
	if r.ours.Unticked != nil {
		shown.Unticked = r.ours.Unticked
	}
	return shown
}

// SetNote publishes the note.
func (r *Review) SetNote(note string) {
	r.ours.Note = &note
	r.pending, r.noted = true, true
	r.publish()
}

// SetUnticked publishes which hunks are left out.
func (r *Review) SetUnticked(hunks []int) {
	r.ours.Unticked = append([]int{}, hunks...) // A nil list would change nothing.
	r.pending = true
	r.publish()
}

// Settled reports whether the server has all that was changed here.
func (r *Review) Settled() bool { return r.ours.Note == nil && r.ours.Unticked == nil }

func (r *Review) publish() {
	if r.pending && r.inFlight == 0 {
		r.send()
	}
}

// flush does not wait for the request in flight, so that the next call finds the review complete.
func (r *Review) flush() {
	if r.pending || r.inFlight == 0 && !r.Settled() {
		r.send()
	}
}

func (r *Review) send() {
	r.pending = false
	r.inFlight++
	params := api.ReviewParams{SessionID: r.sessionID, ApprovalID: r.approvalID, ReviewChange: r.ours}
	Go(r.client, api.ApprovalReview, params, func(_ api.Null, err error) {
		r.inFlight--
		// The server's update comes before its answer, so stored is current. After a failure, flush tries again.
		if err == nil && !r.pending && r.inFlight == 0 {
			r.ours = state.ReviewChange{}
		}
		r.publish()
	})
}

func (r *Review) receive(stored state.Review, own bool) {
	if !own && stored.Note != r.stored.Note && r.ours.Note == nil {
		r.noted = false
	}
	r.stored = stored
}
