package worktree

import (
	"context"
	"errors"
	"fmt"

	"agentls/internal/base/cut"
	"agentls/session/answers"
	"agentls/session/notice"
	"agentls/session/state"
	"agentls/session/undo"
)

// maxAskedFiles is how many files the question about a result shows. An editor opens a tab for each.
const maxAskedFiles = 30

// The options of the questions about a result. The first of each is state.OptionAllow, which lands the work.
const (
	optionUpdate    = "update"
	optionOverwrite = "overwrite"
	optionBranch    = "branch"
	optionDiscard   = "discard"
)

var keepIt = state.Option{ID: state.OptionDeny, Label: "Keep the worktree"}

// offer is what can be done with a result now.
type offer struct {
	// marked are the files that mark a conflict, and conflicts those in which applying would meet one.
	marked, conflicts []string
	// behind tells that an update would bring something.
	behind bool
	// branch is a free name.
	branch string
}

// Ask shows the work as an edit is shown, and does what the person picks.
func (r Review) Ask(ctx context.Context) (state.Item, error) { return r.withFiles(ctx, r.ask) }

func (r Review) ask(ctx context.Context, result Result) (state.Item, error) {
	edits, diffs, err := r.edits(ctx, result, maxAskedFiles)
	if err != nil {
		return state.Item{}, err
	}
	o := offer{behind: r.behind(ctx, result), branch: r.freeBranch(ctx)}
	if o.marked, err = r.unresolved(ctx, result); err != nil {
		return state.Item{}, err
	}
	if o.marked == nil {
		_, err := r.plan(ctx, result, nil) // Applying reports any other error.
		o.conflicts, _ = errors.AsType[undo.Conflicts](err)
	}
	title := fmt.Sprintf("Apply the changes in %s to %s", result.count(), r.Checkout)
	if len(result.Files) > maxAskedFiles {
		title += fmt.Sprintf(" (the first %d are shown; /worktree diff has all)", maxAskedFiles)
	}
	if len(result.Ignored) > 0 {
		title += "; git ignores " + cut.Names(result.Ignored, 3) + ", which would not come along"
	}
	if names := r.takenBack(ctx, result); names != nil {
		title += "; that takes back your uncommitted changes in " + cut.Names(names, 3)
	}
	question := state.Approval{Kind: state.ApprovalEdit, Title: title, Reason: o.obstacle(), Diffs: diffs}
	question.Options = o.waysToLand()
	if o.marked == nil {
		branch := state.Option{ID: optionBranch, Label: "Keep them as branch " + o.branch}
		question.Options = append(question.Options, branch)
	}
	discard := state.Option{ID: optionDiscard, Label: "Discard them, and remove the worktree"}
	question.Options = append(question.Options, discard, keepIt)
	answer, err := r.Conversation.Offer(ctx, withWords(question), edits...)
	if err != nil {
		return state.Item{}, err
	}
	return r.carryOut(ctx, result, o, answer)
}

// askAtConflict asks how work is to land that conflicts with the person's.
func (r Review) askAtConflict(ctx context.Context, result Result, conflicts []string) (state.Item, error) {
	o := offer{conflicts: conflicts, behind: r.behind(ctx, result)}
	question := state.Approval{
		Kind: state.ApprovalQuestion, Title: o.obstacle() + ". How should it land?", Freeform: true,
		Options: append(o.waysToLand(), keepIt),
	}
	answer, err := r.Conversation.Offer(ctx, withWords(question))
	if err != nil {
		return state.Item{}, err
	}
	return r.carryOut(ctx, result, o, answer)
}

func (g Git) behind(ctx context.Context, result Result) bool {
	_, newer, _ := g.newer(ctx, result) // Where it cannot be told, an update would fail too.
	return len(newer) > 0
}

func (o offer) obstacle() string {
	switch {
	case o.marked != nil:
		return "Conflicts are still marked in " + cut.Names(o.marked, 5)
	case o.conflicts != nil:
		return "The work conflicts with your changes in " + cut.Names(o.conflicts, 5)
	}
	return ""
}

func (o offer) waysToLand() []state.Option {
	resolve := state.Option{ID: state.OptionAllow, Label: "Resolve, by the agent in the worktree, and then apply"}
	update := state.Option{ID: optionUpdate, Label: "Only bring my newer changes into the worktree"}
	overwrite := state.Option{ID: optionOverwrite, Label: "Apply, and replace my version of those files"}
	apply := state.Option{ID: state.OptionAllow, Label: "Apply, and remove the worktree"}
	switch {
	case o.marked != nil:
		return []state.Option{resolve}
	case o.conflicts != nil && o.behind:
		return []state.Option{resolve, update, overwrite}
	case o.conflicts != nil: // Git does not see what is in the way, such as a file that it ignores.
		// The first option has a key of its own, which must not replace the person's files.
		again := state.Option{ID: state.OptionAllow, Label: "Try again, once those files are out of the way"}
		return []state.Option{again, overwrite}
	case o.behind:
		return []state.Option{apply, update}
	}
	return []state.Option{apply}
}

// withWords tells on a question's row for text where that goes.
func withWords(question state.Approval) state.Approval {
	question.Answers = answers.For(question)
	for i, row := range question.Answers {
		if row.Kind == state.RowText {
			question.Answers[i].Label = "Tell the agent what to change"
		}
	}
	return question
}

func (r Review) carryOut(ctx context.Context, result Result, o offer, answer state.Answer) (state.Item, error) {
	chosen := answer.OptionID
	if len(answer.OptionIDs) > 0 { // A client may answer any question so.
		chosen = answer.OptionIDs[0]
	}
	switch chosen {
	case state.OptionAllow:
		if o.obstacle() != "" {
			return r.resolve(ctx)
		}
		return r.apply(ctx, result, nil)
	case optionOverwrite:
		return r.apply(ctx, result, o.conflicts)
	case optionUpdate:
		return r.Update(ctx)
	case optionBranch:
		return r.Branch(ctx, o.branch)
	case optionDiscard:
		return r.Discard(ctx)
	}
	if answer.Text != "" { // The agent's next turn says the rest.
		return state.Item{}, nil
	}
	return notice.Text("The worktree stays as it is"), nil
}

// resolve updates the worktree unless it marks conflicts already, has the agent resolve those, and applies the work.
func (r Review) resolve(ctx context.Context) (state.Item, error) {
	result, err := r.read(ctx)
	if err != nil {
		return state.Item{}, err
	}
	marked, err := r.unresolved(ctx, result)
	if err != nil {
		return state.Item{}, err
	}
	var shown state.Item
	if marked == nil {
		done, err := r.update(ctx)
		if err != nil {
			return state.Item{}, err
		}
		if marked = done.conflicts; marked == nil { // Git could merge it, as when a file was renamed.
			return r.Apply(ctx)
		}
		shown = notice.Text(done.describe())
	} else {
		r.Conversation.Note(howToResolve)
	}
	r.Resolve("Resolve the conflicts with my changes in " + cut.Names(marked, 50) +
		". The work is applied to my folder when you are done.")
	return shown, nil
}
