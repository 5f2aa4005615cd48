package editor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentls/session/state"
)

// maxDiffLines is how much of a diff a message holds. A command is always shown whole.
const maxDiffLines = 30

func isRevised(review state.Review) bool { return review.Amended != nil || len(review.Unticked) > 0 }

func sameEdit(a, b state.Review) bool {
	sameText := a.Amended == b.Amended || a.Amended != nil && b.Amended != nil && *a.Amended == *b.Amended
	return sameText && slices.Equal(a.Unticked, b.Unticked)
}

// asReviewed gives an approval the diffs that allowing it would apply.
func (f *follower) asReviewed(approval state.Approval) (state.Approval, error) {
	if !isRevised(approval.Review) {
		return approval, nil
	}
	preview, err := f.session.Preview(approval.ID)
	approval.Diffs = nil
	for _, file := range preview.Files() {
		approval.Diffs = append(approval.Diffs, file.Diff)
	}
	return approval, err
}

func title(approval state.Approval) string {
	if isRevised(approval.Review) {
		return approval.Title + ", as you revised it"
	}
	return approval.Title
}

func describe(approval state.Approval) string {
	approval.Title = cmp.Or(approval.Heading, approval.Title)
	parts := []string{title(approval)}
	if approval.Reason != "" {
		parts = append(parts, approval.Reason)
	}
	if approval.Command != "" {
		parts = append(parts, approval.Command)
	}
	for _, diff := range approval.Diffs {
		lines := strings.Split(strings.TrimSuffix(diff.Patch, "\n"), "\n")
		if rest := len(lines) - maxDiffLines; rest > 0 {
			lines = append(lines[:maxDiffLines], fmt.Sprintf("… and %d more lines, which the code actions show", rest))
		}
		parts = append(parts, strings.Join(lines, "\n"))
	}
	if note := approval.Review.Note; note != "" {
		parts = append(parts, "Your note goes with the answer: "+oneLine(note))
	} else if approval.Freeform {
		parts = append(parts, "To answer in your own words, run `agentls -c`.")
	}
	return strings.Join(parts, "\n\n")
}
