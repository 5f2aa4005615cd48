package acp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/session"
	"agentls/session/abridged"
	"agentls/session/seen"
	"agentls/session/state"
	"agentls/session/workspace"
)

var errUnseen = errors.New(
	"it has changed since you read it, and this would remove those changes; read it again and keep them")

// check refuses an edit that would damage a file. If it replaces the whole file, that includes losing unseen lines.
func (x *exchange) check(edit workspace.Edit, whole bool) error {
	err := cmp.Or(edit.CheckEncoding(), x.turn.Masks.Check(string(edit.Before), string(edit.After)))
	if found := abridged.Check(edit); found != nil {
		err = fmt.Errorf("%w. If the file is meant to hold exactly that, write it with a command", found)
	}
	if whole && x.known.losesUnseen(edit) {
		err = errUnseen
	}
	if err != nil {
		return fmt.Errorf("%s is unchanged: %w", x.turn.Files.Display(edit.Path), err)
	}
	return nil
}

// checkWrite checks what an agent asks us to write. What a rule denies is left for authorize to refuse.
func (x *exchange) checkWrite(request session.Request) error {
	if slices.ContainsFunc(request.Actions, x.turn.Rules().Denies) {
		return nil
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	// Every edit arrives here as a whole file. One that was permitted has already been checked in its real form.
	return x.check(request.Edits[0], !x.allowed[request.Actions[0]])
}

// refuseDamage checks the edits that an agent asks permission for, since most agents then write the disk themselves.
// If one fails, it ends the call and returns true. It expects the lock.
func (x *exchange) refuseDamage(c *call) bool {
	var err error
	for _, edit := range c.edits {
		err = cmp.Or(err, x.check(edit, c.writesWholeFile()))
	}
	for _, fragment := range c.fragments {
		err = cmp.Or(err, x.checkFragment(fragment, c.writesWholeFile()))
	}
	if err == nil {
		return false
	}
	x.finish(c, state.ItemFailed, err.Error())
	x.explain("agentls refused an edit. " + err.Error())
	return true
}

// explain adds a remark, since ACP has no field for a refusal's cause. Each
// is sent only once, or a stubborn agent would never end. It expects the lock.
func (x *exchange) explain(remark string) {
	if !x.explained[remark] {
		x.explained[remark] = true
		x.remark(remark)
	}
}

// checkFragment checks an edit whose old text is not in its file, as when the agent decoded the file with losses.
func (x *exchange) checkFragment(edit workspace.Edit, whole bool) error {
	content, err := onDisk(x.turn.Files, edit.Path)
	switch {
	case err != nil || x.process.remote:
		whole = false
	case whole:
		edit.Before = content
		edit.After = workspace.Overwrite(content, string(edit.After))
	case !utf8.Valid(content):
		// Its place in the file is unknown, but that does not matter to the check of the encoding.
		edit.Before = slices.Concat(edit.Before, content)
		edit.After = slices.Concat(edit.After, content)
	}
	return x.check(edit, whole)
}

// writesWholeFile tells a call that gives a file's whole text from one that changes a part of the file as it is now.
func (r *report) writesWholeFile() bool {
	_, given := field[string](r.input, "content", "file_text")
	return given || r.name == "write_file"
}

// learn notes what a completed call has shown the agent. It expects the lock.
func (x *exchange) learn(c *call) {
	known := x.known
	for _, edit := range c.edits {
		known.edited(edit)
	}
	if command := c.command(); command != "" {
		known.ran(command)
	}
	if c.kind != sdk.ToolKindRead || x.process.remote {
		return
	}
	for _, name := range c.paths() {
		path := x.turn.Files.Resolve(name)
		if content, err := onDisk(x.turn.Files, path); err == nil {
			known.read(path, content)
			x.prepareForEdit(path)
		}
	}
}

// learnShown notes the files that our own read, or an attachment, shows the agent.
func (x *exchange) learnShown(records []seen.Record) {
	for _, record := range records {
		if content, err := x.turn.Files.ReadText(record.Path); err == nil {
			x.known.read(record.Path, content)
		}
	}
}
