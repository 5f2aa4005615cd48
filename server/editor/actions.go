package editor

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"agentls/internal/base/lazy"
	"agentls/internal/base/problem"
	"agentls/internal/base/redact"
	"agentls/internal/base/rpc"
	"agentls/session"
	"agentls/session/state"
	"agentls/session/workspace"
)

// The commands of workspace/executeCommand. VS Code registers each as a command of
// its own, so their names keep clear of the extension's.
const (
	commandFix     = "agentls.action.fix"
	commandExplain = "agentls.action.explain"
	commandTests   = "agentls.action.tests"
	commandComment = "agentls.action.comment"
	commandAsk     = "agentls.action.ask"
	commandRespond = "agentls.action.respond"
	commandShow    = "agentls.action.show"
	commandStop    = "agentls.action.stop"
	commandKeep    = "agentls.action.keep"
	commandDrop    = "agentls.action.drop"
	commandSend    = "agentls.action.send"
)

func commandNames() []string {
	return []string{
		commandFix, commandExplain, commandTests, commandComment, commandAsk, commandRespond, commandShow, commandStop,
		commandKeep, commandDrop, commandSend,
	}
}

const (
	maxFixes = 5
	// linesAround go with a prompt about a single line.
	linesAround = 20
)

// argument is the one argument of a command.
type argument struct {
	URI   string         `json:"uri,omitzero"`
	Range protocol.Range `json:"range,omitzero"`
	// Text is the diagnostic to fix, or the prompt to send.
	Text       string `json:"text,omitzero"`
	ApprovalID string `json:"approvalId,omitzero"`
	OptionID   string `json:"optionId,omitzero"`
	SessionID  string `json:"sessionId,omitzero"`
	CommentID  string `json:"commentId,omitzero"`
}

func action(kind protocol.CodeActionKind, title, command string, arg argument) protocol.CodeAction {
	raw, _ := rpc.Marshal(arg) // Strings and numbers always encode.
	run := protocol.Command{Title: title, Command: command, Arguments: []protocol.LSPAny{raw}}
	return protocol.CodeAction{Title: title, Kind: &kind, Command: run}
}

// commentPattern finds a line that is a comment, or ends in one, in most languages.
var commentPattern = lazy.Regexp(`(?m)^\s*(//|/\*|#+\s|--|;|%|<!--|\(\*|\*\s|""").*\pL|\s(//|/\*|#|--)\s.*\pL`)

// CodeActions returns what can be done at a place.
func (c *Actions) CodeActions(params *protocol.CodeActionParams) []protocol.CodeAction {
	doc, err := c.editor.document(string(params.TextDocument.URI))
	if err != nil {
		return nil
	}
	actions := append(c.turnActions(), c.findingActions(doc, params.Range)...)
	here := argument{URI: doc.URI, Range: params.Range}
	for _, d := range params.Context.Diagnostics[:min(maxFixes, len(params.Context.Diagnostics))] {
		problem := argument{URI: doc.URI, Range: d.Range, Text: diagnosticText(d)}
		title := "Fix with agentls: " + oneLine(problem.Text)
		actions = append(actions, action(protocol.CodeActionKindQuickFix, title, commandFix, problem))
	}
	// An automatic request is for the editor's light bulb, which should not show on every line.
	if params.Context.TriggerKind != protocol.CodeActionTriggerKindAutomatic || params.Range.Start != params.Range.End {
		const kind = protocol.CodeActionKindRefactor
		if first, last := lineSpan(params.Range); commentPattern().MatchString(lines(doc.Text, first, last)) {
			actions = append(actions, action(kind, "Do what this comment says with agentls", commandComment, here))
		}
		actions = append(actions,
			action(kind, "Explain with agentls", commandExplain, here),
			action(kind, "Write tests with agentls", commandTests, here))
	}
	return slices.DeleteFunc(actions, func(a protocol.CodeAction) bool {
		return len(params.Context.Only) > 0 && !slices.Contains(params.Context.Only, *a.Kind)
	})
}

func diagnosticText(d protocol.Diagnostic) string {
	if markup, ok := d.Message.(*protocol.MarkupContent); ok {
		return markup.Value
	}
	text, _ := d.Message.(protocol.String)
	return string(text)
}

// lineSpan returns a range's lines, counted from 1. One that ends at a line's start leaves that line out.
func lineSpan(r protocol.Range) (first, last int) {
	first, last = int(r.Start.Line)+1, int(r.End.Line)+1
	if r.End.Character == 0 {
		last--
	}
	return first, max(first, last)
}

func lines(text string, first, last int) string {
	start, end := utf8Units.span(text, protocol.Range{
		Start: protocol.Position{Line: uint32(first - 1)}, End: protocol.Position{Line: uint32(last)},
	})
	return text[start:end]
}

// prompt returns what a command says to the agent.
func (c *Actions) prompt(command string, arg argument, in state.Session) (session.Prompt, error) {
	arg.Text = redact.LinksAndCodes(arg.Text) // Agents can read the transcript.
	prompt := session.Prompt{Text: arg.Text, Force: true}
	if command == commandAsk && arg.URI == "" {
		return prompt, nil
	}
	if arg.URI == "" {
		return prompt, problem.InvalidParams.Errorf("%s needs a place; pick it from the code actions", command)
	}
	doc, err := c.editor.document(arg.URI)
	if err != nil {
		return prompt, err
	}
	name := doc.URI
	if doc.Path != "" {
		name = c.nameIn(in, doc.Path)
	}
	first, last := lineSpan(arg.Range)
	place := fmt.Sprintf("%s:%d-%d", name, first, last)
	if first == last {
		place = fmt.Sprintf("%s:%d", name, first)
		first, last = max(1, first-linesAround), last+linesAround
	}
	if text := lines(doc.Text, first, last); text != "" {
		prompt.Attachments = []state.Attachment{{
			Kind: state.AttachmentSelection, Path: doc.Path, Text: redact.Links(text),
			StartLine: first, EndLine: first + strings.Count(strings.TrimSuffix(text, "\n"), "\n"),
		}}
	}
	prompt.Text = map[string]string{
		commandFix:     "Fix this problem at " + place + ": " + arg.Text,
		commandExplain: "Explain the code at " + place + ". Change nothing.",
		commandTests:   "Write tests for the code at " + place + ", in the way that this project writes its tests.",
		commandComment: "Do what the comment at " + place + " says.",
		commandAsk:     arg.Text,
	}[command]
	return prompt, nil
}

// nameIn returns a session's name for a file. One in a worktree is to work on its own copy of the person's file.
func (c *Actions) nameIn(s state.Session, path string) string {
	files := c.editor.hub.Open(s.Cwd, nil)
	path = files.Resolve(path)
	if rest, theirs := workspace.Within(s.Origin, path); theirs && !workspace.Holds(s.Cwd, path) {
		// A worktree lacks what git ignores. One that is gone is made again for the turn.
		if exists(files.Resolve(rest)) || !exists(s.Cwd) {
			return rest
		}
	}
	return files.Display(path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
