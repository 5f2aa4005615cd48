package worktree

import (
	"context"
	"fmt"
	"strings"

	"agentls/internal/base/lazy"
)

// Git starts a filter at the top of the files that it works on. In the worktree, one such as `./strip.sh` or
// `python -m strip` would be the agent's code, run outside the sandbox. So filters start in the person's checkout.

// checkoutVariable holds that folder, so that its name passes through neither git's nor the shell's expansion.
const checkoutVariable = "AGENTLS_CHECKOUT"

var (
	filterSetting = lazy.Regexp(`^filter\..+\.(clean|smudge|process)$`)
	// extension matches an installed part of git, such as git-lfs. Those must stay, since they look at the file.
	extension = lazy.Regexp(`^"?(/\S+/)?git[- ][\w-]+("|\s|$)`)
)

// mayFilter reports whether a command can run a filter. Any that writes an index can, to check a recent file.
func (c call) mayFilter(command string) bool {
	return c.index != "" || command == "read-tree" || command == "update-index"
}

// theirFilters returns the settings that have the worktree's filters start in the checkout.
func (g Git) theirFilters(ctx context.Context) (moved []string, _ error) {
	settings, err := g.list(ctx, call{dir: g.Dir}, "config", "--list", "-z")
	for _, setting := range settings { // In order, so that the last of a name still wins.
		name, command, _ := strings.Cut(setting, "\n")
		if !filterSetting().MatchString(name) {
			continue
		}
		if strings.Contains(name, "=") { // Git would take the rest for the value.
			return nil, fmt.Errorf("git's setting %q cannot be used in a worktree", name)
		}
		if command != "" && !extension().MatchString(command) {
			command = `cd "$` + checkoutVariable + `" || exit; ` + command
		}
		moved = append(moved, name+"="+command)
	}
	return moved, err
}
