package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"agentls/clients/conn"
	"agentls/internal/base/problem"
	"agentls/internal/base/settings"
	"agentls/session/state"
)

// flags holds what several commands have in common.
type flags struct {
	conn.Options
	target conn.Target
}

func (f *flags) addCommon(root *cobra.Command) {
	set := root.PersistentFlags()
	set.StringVar(&f.Cwd, "cwd", "", "work in `folder`; with --server, a path on that host")
	agents := strings.Join(settings.BuiltinAgents(), ", ")
	set.StringVar(&f.Agent, "agent", "", "use this `agent`: "+agents+" or custom:NAME")
	set.StringVar(&f.Model, "model", "", "use this `model`, as provider/model")
	set.Var((*modeFlag)(&f.Mode), "mode", "what needs no approval: "+modeList())
	set.BoolVar(&f.Standalone, "standalone", false, "run the server without the daemon")
	set.StringVar(&f.Server, "server", "", "use a `command` that serves stdio, such as 'ssh box agentls serve'")
	completeFlag(root, "cwd", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	completeFlag(root, "agent", completeWords(settings.BuiltinAgents()...))
	completeFlag(root, "model", cobra.NoFileCompletions)
	completeFlag(root, "mode", completeWords(modeNames()...))
}

// addTarget gives a command the flags that pick a session.
func (f *flags) addTarget(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.target.Latest, "continue", "c", false, "continue the latest session of this folder")
	cmd.Flags().StringVar(&f.target.SessionID, "session", "", "continue the session with this `id`")
	completeFlag(cmd, "session", f.completeSessions)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		named := cmd.Flags().Changed("session")
		switch {
		case f.target.Worktree && (named || f.target.Latest):
			return problem.InvalidParams.Errorf("--worktree starts a new session; " +
				"leave it out to continue one, which keeps its worktree")
		case named && f.target.Latest:
			return problem.InvalidParams.Errorf("-c and --session both pick a session; give one of them")
		case named && f.target.SessionID == "":
			return problem.InvalidParams.Errorf("--session is empty; `agentls sessions list` shows the ids")
		}
		return nil
	}
}

func (f *flags) addWorktree(cmd *cobra.Command) {
	const usage = "work in a new git worktree, whose result /worktree applies"
	cmd.Flags().BoolVar(&f.target.Worktree, "worktree", false, usage)
}

// folder returns the absolute form of --cwd.
func (f *flags) folder() (string, error) {
	cwd, err := filepath.Abs(f.Cwd)
	if err != nil {
		return "", fmt.Errorf("cannot find the working folder (%w); name one with --cwd", err)
	}
	if info, err := os.Stat(cwd); err != nil || !info.IsDir() {
		return "", problem.InvalidParams.Errorf("%s is not a folder; name one with --cwd", cwd)
	}
	return cwd, nil
}

func modeNames() (names []string) {
	for _, mode := range state.Modes() {
		names = append(names, string(mode))
	}
	return names
}

func modeList() string { return strings.Join(modeNames(), ", ") }

type modeFlag state.Mode

func (m *modeFlag) String() string { return string(*m) }
func (m *modeFlag) Type() string   { return "mode" }

func (m *modeFlag) Set(value string) error {
	if !slices.Contains(state.Modes(), state.Mode(value)) {
		return errors.ErrUnsupported // explainFlag has the words.
	}
	*m = modeFlag(value)
	return nil
}
