package main

import (
	"cmp"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by the linker in a build that has no version from Go.
var release string

func version() string {
	info, _ := debug.ReadBuildInfo()
	return cmp.Or(release, info.Main.Version)
}

// rootCommand sets none of cobra's templates. One would link text/template in, and
// with it every exported method of every dependency: 8 MB.
func rootCommand(f *flags) *cobra.Command {
	root := &cobra.Command{
		Use:           "agentls",
		Short:         "A language server for coding agents",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	f.addCommon(root)
	addChat(root, f)
	root.AddCommand(
		demoCommand(),
		runCommand(f),
		sendCommand(f),
		sessionsCommand(f),
		tasksCommand(f),
		webCommand(f),
		trustCommand(f),
		modelsCommand(f),
		authCommand(f),
		serveCommand(f),
		acpCommand(f),
		daemonCommand(f),
		doctorCommand(f),
		configCommand(f),
		logsCommand(f),
		installCommand(),
		shellCommand(f),
		shellInitCommand(),
		termCommand(f),
		delegateCommand(f),
		hooksCommand(f),
	)
	root.SetFlagErrorFunc(explainFlag)
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	refuseOtherWords(completion) // A profile would run the help as a script.
	return root
}
