package session

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"agentls/session/state"
)

func startSession(call commandCall) (outcome, error) {
	created, err := call.sibling(call.client, call.offspring, false)
	if err != nil {
		return outcome{}, err
	}
	defer created.Release()
	return outcome{switchTo: created.id}, nil
}

func switchSession(call commandCall) (outcome, error) {
	if external, err := call.showExternal(call.argument); external {
		return outcome{}, err
	}
	other, err := call.manager.Acquire(call.argument)
	if err != nil {
		return outcome{}, err
	}
	defer other.Release()
	return outcome{switchTo: other.id}, nil
}

// sessionChoices lists this folder's sessions, then those of other folders.
func sessionChoices(_ context.Context, call commandCall) (choices []state.Choice) {
	// A store that fails is reported by whatever saves next.
	here, _ := call.manager.ListAll(Filter{Cwd: call.origin, Query: call.argument, Limit: maxChoices})
	all, _ := call.manager.ListAll(Filter{Query: call.argument, Limit: maxChoices})
	elsewhere := slices.DeleteFunc(all, func(info state.Session) bool { return info.Folder() == call.origin })
	for _, info := range slices.Concat(here, elsewhere) {
		detail := string(info.Status)
		if info.Status == state.SessionIdle {
			detail = humanize.Time(time.UnixMilli(info.UpdatedAt))
		}
		if info.Origin != "" {
			detail += " · worktree"
		}
		if info.Folder() != call.origin {
			detail += " · in " + filepath.Base(info.Folder())
		}
		choices = append(choices, state.Choice{
			Text: info.ID, Label: cmp.Or(info.Title, "Unsent draft"), Detail: detail, Current: info.ID == call.id,
		})
	}
	return choices
}

func clearSession(call commandCall) (outcome, error) {
	return outcome{notice: "Context cleared: the model sees nothing above this line"}, call.clearContext()
}

func renameSession(call commandCall) (outcome, error) {
	err := call.Rename(call.argument)
	return outcome{notice: "Renamed to " + call.Info().Title}, err
}

func forkSession(call commandCall) (outcome, error) {
	if call.argument != "" {
		fork, err := call.forkAt(call.offspring, call.argument)
		return outcome{switchTo: fork.ID}, err
	}
	call.mu.Lock()
	defer call.mu.Unlock()
	fork, err := call.fork(call.offspring)
	return outcome{switchTo: fork.Session.ID}, err
}

func stopTurn(call commandCall) (outcome, error) {
	if call.Info().Status == state.SessionIdle {
		return outcome{notice: "Nothing is running"}, nil
	}
	return outcome{unsent: call.Cancel()}, nil
}
