package commands

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"agentls/internal/base/wholefile"
	"agentls/session"
	"agentls/session/state"
)

func newSession(c call) (outcome, error) { return startSibling(c, false) }

func startSibling(c call, inWorktree bool) (outcome, error) {
	created, err := c.session.Sibling(c.client, c.newID, inWorktree)
	if err != nil {
		return outcome{}, err
	}
	defer created.Release()
	return outcome{SwitchTo: created.ID()}, nil
}

func switchSession(c call) (outcome, error) {
	showTerminal, err := c.manager.Terminals.FindExternal(c.argument)
	if err != nil {
		return outcome{}, err
	}
	if showTerminal != nil {
		c.session.Go(showTerminal) // The host may be the sender, which waits for this command.
		return outcome{}, nil
	}
	other, err := c.manager.Acquire(c.argument)
	if err != nil {
		return outcome{}, err
	}
	defer other.Release()
	return outcome{SwitchTo: other.ID()}, nil
}

// sessionChoices lists this folder's sessions, then those of other folders.
func sessionChoices(c call) (found []state.Choice) {
	folder := c.session.Info().ListedIn()
	// A store that fails is reported by whatever saves next.
	here, _ := c.manager.ListAll(session.Filter{Cwd: folder, Query: c.argument, Limit: maxChoices})
	all, _ := c.manager.ListAll(session.Filter{Query: c.argument, Limit: maxChoices})
	elsewhere := slices.DeleteFunc(all, func(info state.Session) bool {
		same := func(other state.Session) bool { return other.ID == info.ID }
		return info.ListedIn() == folder || slices.ContainsFunc(here, same)
	})
	for _, info := range slices.Concat(here, elsewhere) {
		detail := string(info.Status)
		if info.Status == state.SessionIdle {
			detail = humanize.Time(time.UnixMilli(info.UpdatedAt))
		}
		if info.Origin != "" {
			detail += " · worktree"
		}
		if info.Folder() != folder {
			detail += " · in " + filepath.Base(info.Folder())
		}
		found = append(found, state.Choice{Text: info.ID, Label: cmp.Or(info.Title, "Unsent draft"), Detail: detail})
	}
	return marked(found, c.session.ID())
}

func rename(c call) (outcome, error) {
	err := c.session.Rename(c.argument)
	return say("Renamed to " + c.session.Info().Title), err
}

func exportTranscript(c call) (outcome, error) {
	transcript, err := c.session.Export()
	if err != nil {
		return outcome{}, err
	}
	name := cmp.Or(c.argument, "agentls-"+c.session.ID()+".md")
	path := c.manager.Hub().Open(c.session.Info().Folder(), nil).Resolve(name)
	if err := wholefile.Create(path, []byte(transcript.Markdown()), 0o600); err != nil {
		return outcome{}, fmt.Errorf("cannot export: %w; name another file", err)
	}
	return say("Exported to " + path), nil
}

func stop(c call) (outcome, error) {
	if !c.session.Info().Working() {
		return say("Nothing is running"), nil
	}
	return outcome{Unsent: c.session.Stop()}, nil
}
