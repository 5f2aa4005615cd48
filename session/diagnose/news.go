package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"agentls/internal/base/cut"
	"agentls/internal/base/safetext"
	"agentls/session/language"
	"agentls/session/secret"
	"agentls/session/state"
)

const (
	// maxTold bounds the errors that are listed after an edit.
	maxTold = 20
	// maxMessage bounds one message, in bytes. That of a type error may spell out whole types.
	maxMessage = 500
)

// News is what is to be told of edits. Its texts are masked.
type News struct {
	// Errors are the first of those found, the certain ones before the uncertain.
	Errors []state.EditError
	// Partial, if it is not empty, says why there may be more.
	Partial string
	// Late tells that the news goes out after the results of its edits.
	Late bool

	found   []finding
	certain int
	// unrelated counts the errors that have no baseline and no touched name.
	unrelated int
	unchecked int
	// skipped names an edited file that was not checked, and the cause.
	skipped string
	// abandoned tells why a check in the background was given up.
	abandoned string
	several   bool
}

// Remark returns the news in a few words, or "".
func (n News) Remark() string {
	var parts []string
	if n.certain > 0 {
		parts = append(parts, english.Plural(n.certain, "new error", ""))
	}
	if unsure := len(n.found) - n.certain; unsure > 0 {
		parts = append(parts, english.Plural(unsure, "error", "")+" that may be older")
	}
	if n.Partial != "" || n.skipped != "" {
		parts = append(parts, "not fully checked")
	}
	return strings.Join(parts, ", ")
}

// Notice returns the errors for the person, where no edit's result can show them, or "".
func (n News) Notice() string {
	if len(n.Errors) == 0 {
		return ""
	}
	lines := []string{"After the agent's edits: " + n.Remark()}
	for _, problem := range n.Errors {
		lines = append(lines, problem.String())
	}
	return strings.Join(lines, "\n")
}

// Note returns the news for the model, or "".
func (n News) Note() string {
	edits := "this edit"
	if n.Late {
		edits = "your earlier edits"
	} else if n.several {
		edits = "your latest edits"
	}
	listed := min(n.certain, len(n.Errors))
	parts := []string{
		list("New errors after "+edits+":", n.Errors[:listed], n.certain),
		list("These errors may come from "+edits+", or be older: their files had not been checked before.",
			n.Errors[listed:], len(n.found)-n.certain),
	}
	if n.unrelated > 0 {
		parts = append(parts, fmt.Sprintf("Left out: %s of unknown age, away from what you changed. "+
			"The diagnostics tool lists all.", english.Plural(n.unrelated, "error", "")))
	}
	if n.unchecked > 0 {
		parts = append(parts, fmt.Sprintf("Not checked: %s that may use what you changed.",
			english.Plural(n.unchecked, "more file", "")))
	}
	if n.skipped != "" {
		parts = append(parts, "Not checked for errors: "+n.skipped+".")
	}
	if n.Partial != "" {
		parts = append(parts, "The check for errors is partial: "+n.Partial+
			". What it finds later comes with a later result.")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

func list(heading string, problems []state.EditError, total int) string {
	if total == 0 {
		return ""
	}
	lines := []string{heading}
	for _, p := range problems {
		lines = append(lines, fmt.Sprintf("%s:%d: error: %s", safetext.Line(p.Path), p.Line, p.Message))
	}
	if more := total - len(problems); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// message returns what a diagnostic says, and who says it.
func message(masker secret.Masker, d language.Diagnostic) string {
	if d.Source == "" {
		return tidy(masker, d.Message)
	}
	return tidy(masker, d.Message) + " (" + tidy(masker, d.Source) + ")"
}

// tidy returns a server's text as one short line. It masks first, since a cut could tear a secret.
func tidy(masker secret.Masker, text string) string {
	line := safetext.Line(masker.Mask(text))
	if len(line) > maxMessage {
		return cut.Head(line, maxMessage) + "…"
	}
	return line
}
