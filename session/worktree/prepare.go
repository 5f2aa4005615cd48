package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"agentls/internal/base/cut"
	"agentls/internal/base/repo"
	"agentls/internal/base/safetext"
	"agentls/internal/base/settings"
	"agentls/session/worktree/supplies"
	"agentls/terminal"
)

// toldLines is how much of a failed set-up's output the model gets.
const toldLines = 40

// Host is the session whose worktree is prepared.
type Host interface {
	// Notice is for the person, and Note for the model.
	Notice(text string)
	Note(text string)
	// Run runs a line as one of the person's own, and shows it with its output.
	Run(ctx context.Context, line, dir string) (terminal.Result, error)
}

// Prepared reports whether Prepare has nothing to do.
func (g Git) Prepared() bool { return g.Dir == "" || g.Ready() && exists(g.kept("supplies")) }

// Prepare readies the worktree for work in cwd: it makes it, copies ignored files into it, and runs its set-up.
// If it is cancelled, it leaves no new worktree, and so the next prompt starts over.
func (g Git) Prepare(ctx context.Context, cwd string, set settings.Worktree, host Host) error {
	if g.Ready() {
		return g.resupply(ctx, set, host)
	}
	if err := g.makeUnfinished(ctx); err != nil {
		return fmt.Errorf("cannot make a worktree of %s: %w", g.Checkout, err)
	}
	err := os.MkdirAll(cwd, 0o750) // Git leaves out a folder without files.
	if err == nil {
		err = g.supply(ctx, set, host)
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return errors.Join(err, g.Remove(context.WithoutCancel(ctx)))
	}
	return g.finish()
}

func (g Git) supply(ctx context.Context, set settings.Worktree, host Host) (err error) {
	if set.Setup == "" {
		g.tellOfSubmodules(host)
	}
	if len(set.Copy) == 0 && set.Setup == "" {
		return supplies.Manifest{}.Save(g.kept("supplies"))
	}
	g.copyIgnored(ctx, set.Copy, host)
	var repositories []string
	if set.Setup != "" && ctx.Err() == nil {
		g.runSetup(ctx, set, host)
		if repositories, err = g.absorbSetup(ctx); err != nil {
			return err
		}
	}
	return g.noteSupplies(ctx, repositories, nil)
}

func (g Git) tellOfSubmodules(host Host) {
	if slices.ContainsFunc(repo.Submodules(g.Checkout), repo.IsTop) {
		host.Notice(`The worktree's submodules are empty; worktree.setup = "git submodule update --init" fills them`)
		host.Note("The submodules in this folder are empty. Changes in them would not reach the user.")
	}
}

// resupply is for a worktree that an undo has brought back. The set-up would run the agent's code unconfined there.
func (g Git) resupply(ctx context.Context, set settings.Worktree, host Host) error {
	own, err := g.ignoredIn(ctx, call{dir: g.Dir})
	if err != nil {
		return err
	}
	g.copyIgnored(ctx, set.Copy, host)
	if set.Setup != "" {
		host.Notice("worktree.setup has not run here, since the worktree holds the agent's work already")
		host.Note(fmt.Sprintf("This folder has not been set up with `%s`.", set.Setup))
	}
	return g.noteSupplies(ctx, nil, own)
}

func (g Git) copyIgnored(ctx context.Context, patterns []string, host Host) {
	if len(patterns) == 0 {
		return
	}
	ignored, err := g.ignoredIn(ctx, call{dir: g.Checkout})
	if err == nil {
		err = supplies.Copy(ctx, g.Checkout, g.Dir, ignored, patterns)
	}
	if err != nil && ctx.Err() == nil {
		host.Notice("worktree.copy could not copy everything: " + err.Error())
		host.Note("Not all of the user's ignored files could be copied into this folder: " + err.Error())
	}
}

func (g Git) runSetup(ctx context.Context, set settings.Worktree, host Host) {
	result, err := host.Run(ctx, set.Setup, cmp.Or(set.SetupDir, g.Dir))
	if ctx.Err() != nil || err == nil && result.ExitCode == 0 {
		return
	}
	how := fmt.Sprintf("exited with %d", result.ExitCode)
	if err != nil {
		how = "could not run: " + err.Error()
	}
	host.Notice("worktree.setup " + how + "; the agent is told, and goes on")
	output := safetext.Fenced("", cut.LastLines(result.Output, toldLines))
	host.Note(fmt.Sprintf("The command that sets up this folder, `%s`, %s:\n%s", set.Setup, how, output))
}

// absorbSetup makes what the set-up has changed a part of the base, so that it is no work to land.
// It returns the repositories that the set-up has made, such as submodules.
func (g Git) absorbSetup(ctx context.Context) (repositories []string, _ error) {
	result, err := g.result(ctx, g.addTheRest)
	if err != nil || len(result.Files) == 0 {
		return result.Repositories, err
	}
	o, err := g.originOf(ctx, result.base)
	if err != nil {
		return nil, err
	}
	if o.Base, err = g.edited(ctx, result.base, sides(result.Files, after)); err != nil {
		return nil, err
	}
	return result.Repositories, g.buildOn(ctx, o, o.Base)
}

// noteSupplies writes the manifest of some repositories and of the ignored files, without the agent's own.
func (g Git) noteSupplies(ctx context.Context, repositories, own []string) error {
	ignored, err := g.ignoredIn(ctx, call{dir: g.Dir})
	if err != nil {
		return err
	}
	ignored = slices.DeleteFunc(ignored, func(name string) bool { return slices.Contains(own, name) })
	manifest, err := supplies.Take(g.Dir, append(ignored, repositories...))
	if err != nil {
		return err
	}
	return manifest.Save(g.kept("supplies"))
}

func (g Git) supplies() (supplies.Manifest, error) { return supplies.Load(g.kept("supplies")) }

// ignoredIn returns a checkout's ignored files and folders, but none below another.
// With --no-empty-directory, git would miss those in a folder that it does not track.
func (g Git) ignoredIn(ctx context.Context, there call) (names []string, _ error) {
	all, err := g.list(ctx, there, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	folder := ""
	for _, name := range all { // They are sorted.
		if folder != "" && strings.HasPrefix(name, folder) {
			continue
		}
		if names = append(names, name); strings.HasSuffix(name, "/") {
			folder = name
		}
	}
	return names, err
}
