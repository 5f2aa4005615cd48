package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agentls/internal/base/problem"
	"agentls/internal/base/spelling"
)

// group returns a command that only holds others.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	cmd.AddCommand(commands...)
	refuseOtherWords(cmd)
	return cmd
}

// refuseOtherWords takes a misspelt subcommand for wrong usage. Cobra would print the help, and exit with 0.
func refuseOtherWords(cmd *cobra.Command) {
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		hint := spelling.Hint(args[0], subcommands(cmd))
		return problem.InvalidParams.Errorf("`%s` has no command %q; %s", cmd.CommandPath(), args[0], hint)
	}
}

func subcommands(cmd *cobra.Command) (names []string) {
	for _, command := range cmd.Commands() {
		if !command.Hidden {
			names = append(names, command.Name())
		}
	}
	return names
}

func oneArg(cmd *cobra.Command, args []string) error { return usageUnless(len(args) == 1, cmd) }

func someArgs(cmd *cobra.Command, args []string) error { return usageUnless(len(args) > 0, cmd) }

func usageUnless(right bool, cmd *cobra.Command) error {
	if right {
		return nil
	}
	return fmt.Errorf("the usage is `%s %s`", cmd.Parent().CommandPath(), cmd.Use)
}

// explainFlag says what a flag takes, where pflag would quote Go's parser.
func explainFlag(_ *cobra.Command, err error) error {
	if isText(err) {
		return errors.New("text that starts with a dash is taken for a flag; put -- before it")
	}
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return err
	}
	takes, ok := map[string]string{
		"int": "a whole number", "uint": "a whole number that is not negative", "float64": "a number such as 2.50",
		"duration": "a time such as 90s or 30m", "bool": "true or false", "mode": "one of " + modeList(),
	}[invalid.GetFlag().Value.Type()]
	if !ok {
		return err
	}
	return fmt.Errorf("--%s takes %s, not %q", invalid.GetFlag().Name, takes, invalid.GetValue())
}

// isText reports whether what pflag refused is no flag but, say, a markdown list or a file with front matter.
func isText(err error) bool {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		return strings.ContainsAny(unknown.GetSpecifiedName()+unknown.GetSpecifiedShortnames(), " \n")
	}
	malformed, ok := errors.AsType[*pflag.InvalidSyntaxError](err)
	return ok && strings.ContainsAny(malformed.GetSpecifiedFlag(), " \n")
}

// runFunc is a command's action.
type runFunc = func(cmd *cobra.Command, args []string) error

// localCommand returns a command that needs no server.
func (f *flags) localCommand(use, short string, args cobra.PositionalArgs, run runFunc) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, PreRunE: f.refuseServer, RunE: run}
}

// refuseServer is for the commands that look at this machine alone.
func (f *flags) refuseServer(cmd *cobra.Command, _ []string) error {
	if f.Server != "" {
		return problem.InvalidParams.Errorf("`%s` takes no --server; run it on that host", cmd.CommandPath())
	}
	return nil
}
