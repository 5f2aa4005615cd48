package cli

import (
	"strings"
	"time"

	"github.com/charmbracelet/x/term"

	"agentls/clients/conn"
	"agentls/internal/base/safetext"
	"agentls/session/state"
)

// printer shows a turn's items, each part once: replies on stdout, the rest on stderr.
type printer struct {
	*CLI
	// live streams a reply as it grows. A pipe gets it once it is whole, since a
	// reply that is retried cannot be taken back.
	live    bool
	printed map[string]int // Bytes of a reply, by item.
	closed  map[string]bool
	midLine bool
	advised bool // The advice that follows a denial has been printed.
	sandbox conn.SandboxNews
	// wait is the item of the silent model that was last named, at waitShown.
	wait      string
	waitShown time.Time
}

func newPrinter(c *CLI) printer {
	return printer{CLI: c, live: term.IsTerminal(c.Stdout.Fd()), printed: map[string]int{}, closed: map[string]bool{}}
}

func (p *printer) show(item state.Item) error {
	if p.JSON || p.closed[item.ID] {
		return nil
	}
	p.closed[item.ID] = !item.Open()
	switch {
	case item.Kind == state.ItemAssistant && (p.live || !item.Open()):
		return p.reply(item)
	case item.Tool != nil && item.Tool.Kind == state.ToolWait:
		p.showWait(item)
	case item.Open():
	case item.Tool != nil:
		p.progress(toolLine(item))
		for _, e := range item.Tool.Errors {
			p.progress("! " + e.String())
		}
		if item.Tool.Denied && !p.advised {
			p.advised = true
			p.progress("To allow more, use --mode or the [permissions] settings.")
		}
	case item.Notice != nil && len(item.Notice.Rows) > 0: // A table is an answer, and does not fit a line.
		return p.print(item.Text + "\n")
	case item.Kind == state.ItemNotice && item.Status == state.ItemDone:
		for line := range strings.SplitSeq(strings.TrimRight(item.Text, "\n"), "\n") {
			p.progress(line)
		}
	}
	return nil
}

// showWait names a silent model at once, and again each minute.
func (p *printer) showWait(item state.Item) {
	if item.ID != p.wait || time.Since(p.waitShown) >= time.Minute {
		p.wait, p.waitShown = item.ID, time.Now()
		p.progress(item.Tool.Title)
	}
}

// showSandbox tells what a status line would.
func (p *printer) showSandbox(session state.Session) {
	if p.JSON {
		return
	}
	for _, news := range p.sandbox.News(session) {
		p.progress(news)
	}
}

func (p *printer) reply(item state.Item) error {
	from, started := p.printed[item.ID]
	text := item.Text[min(from, len(item.Text)):]
	if item.Open() {
		text = strings.TrimSuffix(text, "\r") // Its line feed may be next.
	}
	if text != "" {
		lead := ""
		if !started && len(p.printed) > 0 {
			lead = "\n"
		}
		p.printed[item.ID] = from + len(text)
		p.midLine = !strings.HasSuffix(text, "\n")
		if err := p.print(lead + text); err != nil {
			return err
		}
	}
	if item.Open() {
		return nil
	}
	return p.end()
}

func (p *printer) progress(line string) {
	_ = p.end() // The next reply meets the same error.
	p.note("%s", line)
}

// end finishes the line of a reply.
func (p *printer) end() error {
	if !p.midLine {
		return nil
	}
	p.midLine = false
	return p.print("\n")
}

func toolLine(item state.Item) string {
	line := safetext.Command(item.Tool.Heading())
	if item.Tool.Outside {
		line += " [outside the sandbox]"
	}
	// What follows the first sentence is advice for the model.
	cause, _, _ := strings.Cut(item.Text, "\n")
	if end := strings.Index(strings.ReplaceAll(cause, "...", "___"), ". "); end >= 0 {
		cause = cause[:end]
	}
	switch {
	case item.Status == state.ItemCancelled:
		return strings.TrimSuffix("⊘ "+line+": "+cause, ": ")
	case item.Status == state.ItemFailed && item.Tool.Summary == "":
		return "✗ " + line + ": " + cause
	case item.Status == state.ItemFailed:
		line = "✗ " + line
	default:
		line = "✓ " + line
	}
	if item.Tool.Summary != "" {
		line += " (" + item.Tool.Summary + ")"
	}
	return line
}
