package session

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base32"
	"strings"

	"agentls/internal/base/problem"
	"agentls/session/state"
)

const (
	maxPromptBytes     = 8 << 20
	maxAttachments     = 100
	maxAttachmentBytes = 24 << 20
	maxQueuedPrompts   = 100
	// maxQueuedBytes keeps a snapshot, which holds the whole queue, inside a frame.
	maxQueuedBytes = maxPromptBytes + maxAttachmentBytes
)

// Prompt is something that a person or a program says to a session.
type Prompt struct {
	Text        string
	Attachments []state.Attachment
	// MessageID makes a resend harmless.
	MessageID string
	// DraftSeq marks a composer's submit.
	DraftSeq *int64
	// Force passes the send guard.
	Force    bool
	Delivery state.Delivery
	// Unattended denies whatever the turn would ask.
	Unattended bool
	Budget     state.Budget
}

// prompt is a Prompt on its way to the agent.
type prompt struct {
	Prompt
	itemID string
	client *Client
	parent *ToolRun                           // Set on a subagent's task.
	chore  func(ctx context.Context, t *Turn) // Takes the agent's place.
	ended  chan struct{}                      // If set, it is closed when the prompt's turn has ended.
	aim
}

// Send takes a prompt, a slash command or a composer's "!command". It returns once that is on disk.
func (s *Session) Send(client *Client, sent Prompt) (state.Sent, error) {
	if err := sent.check(); err != nil {
		return state.Sent{}, err
	}
	p := &prompt{Prompt: sent, itemID: newID(), client: client, aim: s.aimFrom(client)}
	s.sending.Lock()
	defer s.sending.Unlock()
	if itemID, resent, err := s.admit(p); resent || err != nil {
		return state.Sent{ItemID: itemID}, err
	}
	p.Text = s.withoutUndonePrompt(p)
	if name, argument, ok := parseCommand(p.Text); ok {
		if !s.isAgentCommand(client, name) {
			return s.runCommand(p, name, argument)
		}
		p.Delivery = state.DeliveryQueue
	}
	if p.DraftSeq != nil && (strings.HasPrefix(p.Text, "?") || strings.HasPrefix(p.Text, "&")) {
		return s.handOver(p)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if line, ok := strings.CutPrefix(p.Text, "!"); ok && p.DraftSeq != nil {
		return state.Sent{ItemID: p.itemID}, s.runShell(p, strings.TrimSpace(line))
	}
	return state.Sent{ItemID: p.itemID}, s.enqueue(p)
}

// handOver runs a composer's "?task" or "&task". It takes the lock.
func (s *Session) handOver(p *prompt) (state.Sent, error) {
	var d delegation
	var notice string
	var err error
	switch task := strings.TrimSpace(p.Text[1:]); {
	case task == "":
		p.itemID = ""
	case p.Text[0] == '&':
		notice, err = s.startBackground(p, task)
	case len(p.Attachments) > 0:
		err = problem.InvalidParams.Errorf("a delegate takes no attachments; name the files in the prompt")
	default:
		notice = "Delegating in a new terminal: " + headline(task)
		d, err = s.window(p, nil).prepareDelegation(s.ctx, "", task, state.Place{})
	}
	if err != nil {
		return state.Sent{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.accept(p); err != nil {
		return state.Sent{}, err
	}
	if notice != "" {
		s.put(state.Item{ID: p.itemID, Kind: state.ItemNotice, Text: notice, Status: state.ItemDone})
	}
	if d.Window != nil {
		s.askHost(func(ctx context.Context) error {
			_, err := d.launch(ctx)
			return err
		})
	}
	return state.Sent{ItemID: p.itemID}, nil
}

// admit recognises a resend and applies the send guard. It takes the lock.
func (s *Session) admit(p *prompt) (itemID string, resent bool, err error) {
	if p.MessageID != "" {
		itemID, resent, err = s.manager.store.Receipt(s.id, p.MessageID)
		if resent && p.DraftSeq != nil {
			s.resubmitted(p.client, *p.DraftSeq)
		}
		if resent || err != nil {
			return itemID, resent, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if p.DraftSeq == nil && !p.Force && !s.view.Draft.Empty() {
		return "", false, problem.DraftNotEmpty.Errorf(
			"someone is typing a prompt in this session; send again once it is sent or cleared, or use force")
	}
	return "", false, nil
}

// accept puts a prompt on disk, with the items that it makes, before anything is
// published: if the disk fails, the session is as it was and the composer keeps its text.
func (s *Session) accept(p *prompt, items ...state.Item) error {
	if s.ctx.Err() != nil {
		return errStopped
	}
	if p.DraftSeq != nil {
		s.rescueDraft(p.client, p.Text)
	}
	batch := s.batch()
	batch.Durable = true
	if len(items) > 0 {
		batch.Record.Session.Title = s.titleWith(p)
	}
	batch.Items = append(batch.Items, items...)
	batch.Prompts = append(batch.Prompts, PastPrompt{Text: p.Text, MessageID: p.MessageID, ItemID: p.itemID})
	if p.DraftSeq != nil {
		batch.Record.Draft, batch.DraftChanged = state.Draft{Version: s.view.Draft.Version + 1}, true
	}
	if err := s.commit(batch); err != nil {
		return err
	}
	s.clearSubmitted(p)
	s.touchedAt = now()
	return nil
}

func (s *Session) clearSubmitted(p *prompt) {
	if p.DraftSeq != nil {
		p.client.Advance(s.id, *p.DraftSeq)
		s.setDraft(p.client, state.Draft{})
	}
}

// offspringOf returns the id for a session that a prompt makes. It is the same when the
// prompt is sent again, since a kill may come between making that session and the receipt.
func (s *Session) offspringOf(p *prompt) string {
	if p.MessageID == "" {
		return newID()
	}
	sum := sha256.Sum256([]byte(s.id + " " + p.MessageID))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:idLength])
}

// titleWith returns the session's title, which its first prompt gives it.
func (s *Session) titleWith(p *prompt) string {
	if p.parent != nil || p.chore != nil {
		return s.view.Session.Title
	}
	return cmp.Or(s.view.Session.Title, headline(p.Text), "Attachments")
}

func (p Prompt) size() int { return len(p.Text) + attachmentsSize(p.Attachments) }

func (p Prompt) check() error {
	if strings.TrimSpace(p.Text) == "" && len(p.Attachments) == 0 {
		return problem.InvalidParams.Errorf("the prompt is empty")
	}
	if p.Delivery != "" && p.Delivery != state.DeliveryQueue && p.Delivery != state.DeliverySteer {
		return problem.InvalidParams.Errorf("unknown delivery %q; use queue or steer", p.Delivery)
	}
	return cmp.Or(p.Budget.Check(), checkPrompt(p.Text, p.Attachments))
}

func checkPrompt(text string, attachments []state.Attachment) error {
	switch {
	case len(text) > maxPromptBytes:
		return problem.TooLarge.Errorf("the prompt is over %d MiB; save it as a file and name that", maxPromptBytes>>20)
	case len(attachments) > maxAttachments || attachmentsSize(attachments) > maxAttachmentBytes:
		return problem.TooLarge.Errorf("a prompt takes up to %d attachments and %d MiB of them; remove some",
			maxAttachments, maxAttachmentBytes>>20)
	}
	for _, attachment := range attachments {
		if attachment.Path == "" && attachment.Text == "" && attachment.Data == "" {
			return problem.InvalidParams.Errorf("an attachment needs a path, text or data")
		}
	}
	return nil
}
