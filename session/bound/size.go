package bound

import (
	"unicode/utf8"

	"agentls/session/state"
)

// fields is more than the names, ids and numbers of any one object take.
const fields = 256

// TextSize returns the most bytes that texts take in JSON.
func TextSize(texts ...string) (size int) {
	for _, text := range texts {
		size += len(text)
		for _, r := range text {
			switch {
			case r == '\n', r == '\t', r == '\r', r == '"', r == '\\':
				size++
			case r < ' ':
				size += len(`\u0000`) - 1
			case r == utf8.RuneError:
				size += 2
			}
		}
	}
	return size
}

// ItemSize returns the most bytes that an item takes in JSON.
func ItemSize(item state.Item) int {
	size := fields + TextSize(item.Text, item.Question) + attachmentsSize(item.Attachments)
	for _, step := range item.Plan {
		size += fields + TextSize(step.Text)
	}
	if notice := item.Notice; notice != nil {
		size += fields + TextSize(notice.Text) + diffsSize(notice.Diffs...)
		for _, row := range notice.Rows {
			size += fields + TextSize(row.Cells...)
		}
	}
	if tool := item.Tool; tool != nil {
		size += fields + TextSize(tool.Name, tool.Label, tool.Title, tool.Summary, tool.Remark)
		size += diffsSize(tool.Diffs...)
		for _, e := range tool.Errors {
			size += fields + TextSize(e.Path, e.Message)
		}
		for _, location := range tool.Locations {
			size += fields + TextSize(location.Path)
		}
	}
	return size
}

func itemsSize(items []state.Item) (size int) {
	for _, item := range items {
		size += ItemSize(item)
	}
	return size
}

// DraftSize returns the most bytes that a draft takes in JSON.
func DraftSize(draft state.Draft) int {
	return fields + TextSize(draft.Text) + attachmentsSize(draft.Attachments)
}

// ApprovalSize returns the most bytes that an approval takes in JSON.
func ApprovalSize(approval state.Approval) int {
	size := fields + TextSize(approval.Title, approval.Reason, approval.Command, approval.Heading, approval.Path)
	size += diffsSize(approval.Diffs...) + reviewSize(approval.Review)
	for _, row := range approval.Answers {
		size += fields + TextSize(row.Label, row.Hint)
	}
	for _, option := range approval.Options {
		size += fields + TextSize(option.Label)
	}
	return size
}

// ChangeSize returns the most bytes that a change other than a snapshot takes in JSON.
func ChangeSize(change state.Change) int {
	size := fields + TextSize(change.Text) + commentsSize(change.Comments)
	switch {
	case change.Item != nil:
		size += ItemSize(*change.Item)
	case change.Draft != nil:
		size += DraftSize(*change.Draft)
	case change.Review != nil:
		size += reviewSize(*change.Review)
	case change.Approval != nil:
		size += ApprovalSize(*change.Approval)
	}
	return size
}

func commentsSize(comments []state.Comment) (size int) {
	for _, comment := range comments {
		size += fields + TextSize(comment.Path, comment.Quote, comment.Text, comment.Author)
	}
	return size
}

func reviewSize(review state.Review) int {
	size := TextSize(review.Note) + len("1000000,")*len(review.Unticked)
	if review.Amended != nil {
		size += diffsSize(*review.Amended)
	}
	return size
}

func attachmentsSize(attachments []state.Attachment) (size int) {
	for _, attachment := range attachments {
		size += fields + TextSize(attachment.Path, attachment.Text, attachment.Data)
	}
	return size
}

func diffsSize(diffs ...state.Diff) (size int) {
	for _, diff := range diffs {
		size += fields + TextSize(diff.Path, diff.Patch, diff.Remark)
	}
	return size
}
