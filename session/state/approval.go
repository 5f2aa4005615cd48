package state

// Approval is a decision that a turn waits for. Any attached client may give it,
// and the first answer wins.
type Approval struct {
	ID      string       `json:"id"`
	Kind    ApprovalKind `json:"kind"`
	Title   string       `json:"title"`
	ItemID  string       `json:"itemId,omitzero"`
	Options []Option     `json:"options"`
	// Answers are the rows to offer, in order. They cover Options, and add the rows for text and for dismissing.
	Answers []AnswerRow `json:"answers,omitzero"`
	// Heading replaces Title where Command is shown in full, since Title repeats the start of it.
	Heading string `json:"heading,omitzero"`
	// Path is the file that Title names. A lone diff of that file needs no heading of its own.
	Path string `json:"path,omitzero"`
	// Reason tells why the person is asked, where that is not obvious. Show it with the title.
	Reason string `json:"reason,omitzero"`
	// Command is the whole command of a command or terminal approval, or the running one that wants a host.
	Command string `json:"command,omitzero"`
	Diffs   []Diff `json:"diffs,omitzero"`
	// Revisable tells that an edit may be accepted by hunk or with other content.
	Revisable bool `json:"revisable,omitzero"`
	// Multiple tells that a question takes several choices.
	Multiple bool `json:"multiple,omitzero"`
	// Freeform tells that a question takes text of the person's own.
	Freeform bool   `json:"freeform,omitzero"`
	Review   Review `json:"review,omitzero"`
}

// Buttons returns the answers for a client that can offer only one press: no ticks and no text.
func (a Approval) Buttons() (buttons []Option) {
	for _, row := range a.Answers {
		if row.Kind == RowOption || row.Kind == RowTick {
			buttons = append(buttons, Option{ID: row.OptionID, Label: row.Label})
		}
	}
	return buttons
}

// Review is what the person has done to an approval so far. It counts whichever client answers.
type Review struct {
	// Amended is set once they have changed the proposed text. Show it in place of the approval's diff.
	Amended *Diff `json:"amended,omitzero"`
	// Unticked are the hunks that are left out, of Amended if that is set.
	Unticked []int `json:"unticked,omitzero"`
	// Note is a note to the model, or a question's free text.
	Note string `json:"note,omitzero"`
}

// ReviewChange changes a review. What it leaves out stays as it is.
type ReviewChange struct {
	// Unticked replaces the review's. An empty list ticks all.
	Unticked []int `json:"unticked,omitzero"`
	// Content is the file's whole new text, as the person wants it. It ticks all hunks.
	Content *string `json:"content,omitzero"`
	Note    *string `json:"note,omitzero"`
}

// ApprovalKind tells what is asked for.
type ApprovalKind string

// The kinds of approval.
const (
	ApprovalEdit     ApprovalKind = "edit"
	ApprovalCommand  ApprovalKind = "command"
	ApprovalTool     ApprovalKind = "tool"
	ApprovalHost     ApprovalKind = "host"
	ApprovalTerminal ApprovalKind = "terminal"
	ApprovalQuestion ApprovalKind = "question"
)

// Option is one possible answer to an approval.
type Option struct {
	ID    string `json:"id"`
	Label string `json:"label"`
}

// The ids of a permission's options. A question's ids are its own, but it can
// always be dismissed with OptionDeny.
const (
	OptionAllow        = "allow"
	OptionAllowSession = "allowSession"
	OptionAllowEdits   = "allowEdits" // Of an edit: it allows all ordinary edits for the session.
	OptionAllowAlways  = "allowAlways"
	OptionRun          = "run"    // Of a terminal approval.
	OptionInsert       = "insert" // Of a terminal approval.
	OptionDeny         = "deny"
)

// AnswerRow is one way to answer an approval: a row of a list, a button or a field.
type AnswerRow struct {
	Kind  RowKind `json:"kind"`
	Label string  `json:"label"`
	// OptionID is the option that the row gives or ticks. A row without one gives the ticked options.
	OptionID string `json:"optionId,omitzero"`
	// Key names the client's key that gives this answer at once.
	Key AnswerKey `json:"key,omitzero"`
	// Hint is a word or two to show beside that key.
	Hint string `json:"hint,omitzero"`
	// Lasting marks an answer that also allows later requests.
	Lasting bool `json:"lasting,omitzero"`
}

// RowKind tells what choosing an answer row does.
type RowKind string

// The kinds of answer row.
const (
	RowOption RowKind = "option" // It answers with its option.
	RowTick   RowKind = "tick"   // It ticks or unticks its option, and answers nothing.
	RowSend   RowKind = "send"   // It answers with the ticked options.
	RowText   RowKind = "text"   // It takes text for the review's note, and then answers.
)

// AnswerKey names a key by what it does. Each client binds it in its own way.
type AnswerKey string

// The keys that answer.
const (
	KeyAllow      AnswerKey = "allow"
	KeyAllowEdits AnswerKey = "allowEdits"
	KeyInsert     AnswerKey = "insert"
	KeyDeny       AnswerKey = "deny"
)

// Answer is a person's decision on an approval.
type Answer struct {
	// OptionID is absent only when a question is answered by OptionIDs or Text.
	OptionID string `json:"optionId,omitzero"`
	// OptionIDs are the choices for a question that takes several.
	OptionIDs []string `json:"optionIds,omitzero"`
	// Text is a question's free text, or a note to the model. Without it, the review's note is sent.
	Text string `json:"text,omitzero"`
	// Hunks accepts only these hunks of a revisable edit's own diff. Without Hunks and Content, the review counts.
	Hunks []int `json:"hunks,omitzero"`
	// Unticked replaces the review's in the same step, so that what the person sees is what counts.
	Unticked []int `json:"unticked,omitzero"`
	// Content accepts a revisable edit with this as the file's whole new text.
	Content *string `json:"content,omitzero"`
}
