package native

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"agentls/internal/base/claude"
	"agentls/providers/model"
	"agentls/providers/native/instructions"
	"agentls/providers/native/tools"
	"agentls/session"
	"agentls/session/config"
	"agentls/session/history"
	"agentls/session/ledger"
	"agentls/session/policy"
	"agentls/session/state"
)

// These enclose a file of instructions, after whose start comes its path.
const instructionsStart, instructionsEnd = "\n<instructions path=", "\n</instructions>\n"

func enclosed(text instructions.Text) string {
	return fmt.Sprintf("%s%q>\n%s%s", instructionsStart, text.Path, text.Body, instructionsEnd)
}

func projectOf(config config.Config, rules policy.Rules) instructions.Project {
	return instructions.Project{Library: libraryOf(config, rules), ManagedDir: claude.ManagedDir()}
}

// standingInstructions returns those for the system prompt.
func standingInstructions(turn *session.Turn) string {
	set := instructions.Load(projectOf(turn.Config, turn.Rules()))
	noticeBroken(turn, set.Found)
	var all strings.Builder
	for _, text := range set.Standing {
		all.WriteString(enclosed(text))
	}
	return turn.Masks.Mask(all.String())
}

// guide gives the model the instructions of a subfolder or for a pattern, along with
// its first look at a file that they are for. In the system prompt they would void the cache.
type guide struct {
	turn *session.Turn

	mu  sync.Mutex
	set *instructions.Set
	// given has the turn's count of compactions, plus one, at which the model last had each text.
	// The history does not show what calls that run side by side are giving.
	given map[string]int
}

var _ session.Guide = (*Agent)(nil)

// Guide implements session.Guide.
func (a *Agent) Guide(turn *session.Turn, paths []string) string {
	return (&guide{turn: turn}).to(paths)
}

func withNestedInstructions(turn *session.Turn, all []tools.Tool) []tools.Tool {
	g := &guide{turn: turn}
	for i, tool := range all {
		if tool.Kind != state.ToolRead && tool.Kind != state.ToolEdit && tool.Name != tools.Lookup {
			continue
		}
		all[i].Run = func(ctx context.Context, call tools.Call) (tools.Result, error) {
			result, err := tool.Run(ctx, call)
			paths := call.Paths()
			for _, changed := range result.Changed() { // A rename does not name its files.
				paths = append(paths, turn.Files.Resolve(changed))
			}
			if err == nil {
				result.Instructions = g.to(paths)
			}
			return result, err
		}
	}
	return all
}

// to returns the instructions for these files that the model does not have.
func (g *guide) to(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	turn := g.turn
	if g.set == nil {
		g.set, g.given = instructions.Load(projectOf(turn.Config, turn.Rules())), map[string]int{}
	}
	now, masker := turn.Compactions()+1, sync.OnceValue(turn.Masks.Masker)
	known := func(text instructions.Text) bool {
		if g.given[text.Body] != now {
			told := ">\n" + masker().Mask(text.Body) + strings.TrimRight(instructionsEnd, "\n")
			tells := func(m history.Message) bool { return strings.Contains(m.Text, told) }
			if slices.ContainsFunc(turn.History(), tells) {
				g.given[text.Body] = now
			}
		}
		return g.given[text.Body] == now
	}
	var note strings.Builder
	scope := ""
	for _, text := range g.set.For(paths, known) {
		g.given[text.Body] = now
		if text.Scope != scope {
			scope = text.Scope
			fmt.Fprintf(&note, "\nFollow these instructions for %s:", scope)
		}
		note.WriteString(enclosed(text))
	}
	noticeBroken(turn, g.set.Found)
	return strings.TrimSpace(note.String())
}

// blameInstructions mends the advice for a request that is too long, if they take more of it than the conversation.
func (l *loop) blameInstructions(err error) error {
	var tokens int64
	for _, part := range l.prefix() {
		if part.Kind == ledger.Instructions {
			tokens += int64(part.Bytes / history.BytesPerToken)
		}
	}
	if fault, _ := errors.AsType[*model.Fault](err); tooLong(err) && tokens > size(l.turn.History()) {
		fault.Advice = fmt.Sprintf("The instructions alone take about %s tokens, and /context lists them. "+
			"Pick a larger model with /model, or leave files out with claudeMdExcludes in .claude/settings.local.json.",
			humanize.Comma(tokens))
	}
	return err
}
