package workspace

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"
)

const (
	// answerWait is how long an editor gets to answer. One that takes longer may be suspended.
	answerWait = 5 * time.Second
	// dialogWait is for an edit to an unsaved buffer, which only the editor can make. Eglot asks the person first.
	dialogWait = 30 * time.Second
	// echoWait is how long an editor gets to report a change that it has accepted.
	echoWait = time.Second
)

// ErrNoAnswer tells that an editor is not answering. It is asked nothing more until it does.
var ErrNoAnswer = errors.New("the editor does not answer, and may be suspended")

// ask waits for an editor's answer, but not for long. A request that is given up
// may still be carried out, and late is called if it is.
func ask[T any](
	ctx context.Context, h *Hub, editor Editor, limit time.Duration,
	request func(context.Context) (T, error), late func(),
) (none T, _ error) {
	if err := ctx.Err(); err != nil {
		return none, err
	}
	if h.isSilent(editor) {
		return none, ErrNoAnswer
	}
	var result T
	answered := make(chan error, 1)
	go func() {
		var err error
		result, err = request(context.WithoutCancel(ctx))
		answered <- err
	}()
	timeout := time.NewTimer(limit)
	defer timeout.Stop()
	cause := ErrNoAnswer
	select {
	case err := <-answered:
		return result, err
	case <-ctx.Done():
		cause = ctx.Err()
	case <-timeout.C:
		h.setSilent(editor, true)
	}
	go func() {
		err := <-answered
		h.setSilent(editor, false)
		if err == nil {
			late()
		}
	}()
	return none, cause
}

func (h *Hub) isSilent(editor Editor) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.silent[editor]
}

func (h *Hub) setSilent(editor Editor, silent bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if silent {
		h.silent[editor] = true
	} else {
		delete(h.silent, editor)
	}
}

// Ping fails if a buffer's editor is known not to answer, or can be asked without a dialog and does not.
func (w *Workspace) Ping(ctx context.Context, b Buffer) error {
	if err := w.hub.ping(ctx, b.editor); errors.Is(err, ErrNoAnswer) {
		return fmt.Errorf("it has unsaved changes, and %w", err)
	}
	return ctx.Err()
}

func (h *Hub) ping(ctx context.Context, editor Editor) error {
	request := func(ctx context.Context) (struct{}, error) { return struct{}{}, editor.Ping(ctx) }
	_, err := ask(ctx, h, editor, answerWait, request, func() {})
	return err
}

// Show gives a buffer this text, and returns the buffer as it is then.
// If the editor takes the text only after Show has given up, the buffer is put right again.
func (w *Workspace) Show(ctx context.Context, b Buffer, text string) (Buffer, error) {
	text = conform(text, b.Text)
	if text == b.Text {
		return b, nil
	}
	change := func(ctx context.Context) (struct{}, error) {
		return struct{}{}, b.editor.Change(ctx, b.Document, minimalChanges(b.Text, text))
	}
	limit := answerWait
	if b.Unsaved {
		limit = dialogWait
	}
	if _, err := ask(ctx, w.hub, b.editor, limit, change, func() { w.afterLateEdit(b, text) }); err != nil {
		return b, fmt.Errorf("the editor did not take the edit: %w", err)
	}
	return w.hub.awaitEcho(b, text)
}

// afterLateEdit takes an edit out of a buffer with unsaved changes, and has any other buffer follow the disk.
func (w *Workspace) afterLateEdit(b Buffer, text string) {
	now, _ := w.hub.awaitEcho(b, text)
	if b.Unsaved {
		w.catchUp(now, text, b.Text, false)
	} else if disk, err := readDisk(b.Path); err == nil && utf8.Valid(disk) {
		w.catchUp(now, text, string(disk), true)
	}
}

// catchUp brings a buffer from one text to another, around what the person has typed. Nobody waits for it.
func (w *Workspace) catchUp(b Buffer, from, to string, save bool) {
	merged, err := merge(from, to, b.Text)
	if err == nil {
		b, err = w.Show(context.Background(), b, merged)
	}
	if err == nil && save && SameText(merged, to) {
		_ = w.SaveBuffer(context.Background(), b) // Unsaved, it still shows what the disk has.
	}
}

// awaitEcho returns the buffer once its editor has reported the text.
func (h *Hub) awaitEcho(old Buffer, text string) (Buffer, error) {
	timeout := time.NewTimer(echoWait)
	defer timeout.Stop()
	for late := false; ; {
		now, next, err := h.echoed(old, text, late)
		if next == nil {
			return now, err
		}
		select {
		case <-next:
		case <-timeout.C:
			late = true
		}
	}
}

// echoed returns a channel to wait on while the editor has yet to report the text.
func (h *Hub) echoed(old Buffer, text string, late bool) (Buffer, <-chan struct{}, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	b := h.find(old.editor, old.Document)
	switch {
	case b == nil:
		old.Text = text
		return old, nil, nil
	case SameText(b.Text, text):
		return b.Buffer, nil, nil
	case !late:
		return b.Buffer, h.synced, nil
	case b.Version == old.Version: // The editor accepted the edit, and is only slow to report it.
		b.Text = text
		return b.Buffer, nil, nil
	}
	return b.Buffer, nil, errors.New("the person typed in it just then; read it again to see whether the edit is there")
}

// SaveBuffer has an editor save a buffer, unless something was typed in it since.
func (w *Workspace) SaveBuffer(ctx context.Context, b Buffer) error {
	save := func(ctx context.Context) (struct{}, error) { return struct{}{}, b.editor.Save(ctx, b.Document) }
	_, err := ask(ctx, w.hub, b.editor, answerWait, save, func() { w.afterLateSave(b) })
	if err == nil {
		w.hub.Saved(b.editor, b.Document) // The editor's own notification may come later.
	}
	return err
}

// afterLateSave restores what agentls wrote while the editor was silent, which its late save overwrote.
func (w *Workspace) afterLateSave(saved Buffer) {
	w.hub.mu.Lock()
	var now buffer
	if b := w.hub.find(saved.editor, saved.Document); b != nil {
		now = *b
		b.missed = nil
	}
	w.hub.mu.Unlock()
	if now.missed != nil && utf8.Valid(now.missed) {
		w.catchUp(now.Buffer, saved.Text, string(now.missed), true)
	}
}

// Unshow takes an edit that Show has made out of a buffer again, around what the person has typed since.
func (w *Workspace) Unshow(ctx context.Context, was, shown Buffer) error {
	for _, now := range w.Buffers(was.Path) {
		if now.editor != was.editor || now.URI != was.URI {
			continue
		}
		merged, err := merge(shown.Text, was.Text, now.Text)
		if err == nil {
			_, err = w.Show(ctx, now, merged)
		}
		return err
	}
	return nil
}
