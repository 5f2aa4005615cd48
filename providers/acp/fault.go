package acp

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	sdk "github.com/coder/acp-go-sdk"

	"agentls/internal/base/cut"
	"agentls/internal/base/guarded"
	"agentls/internal/base/redact"
	"agentls/session/secret"
)

const (
	codeAuthRequired = -32000
	codeNotFound     = -32002
	codeInternal     = -32603

	maxTailBytes = 2 << 10
	maxTailLines = 12
	// exitWait is how long a failed request waits to learn whether the agent has died.
	exitWait = 200 * time.Millisecond
)

// outputTail keeps the end of what an agent writes outside the protocol.
type outputTail struct{ kept guarded.Value[[]byte] }

func (t *outputTail) Write(p []byte) (int, error) {
	const keep = 2 * maxTailBytes
	t.kept.With(func(kept *[]byte) {
		*kept = append(*kept, p[max(0, len(p)-keep):]...)
		*kept = slices.Delete(*kept, 0, max(0, len(*kept)-keep))
	})
	return len(p), nil
}

func (t *outputTail) String() string {
	return guarded.Get(&t.kept, func(kept *[]byte) string { return string(*kept) })
}

// fault tells the cause, the next step and the agent's last output.
func (p *process) fault(cause, advice string) error {
	if p.place.confined() && !p.answered.Load() {
		advice += " It ran in the sandbox; if that is the cause, set sandbox = false under [agents." + p.name() + "]."
	}
	text := p.redact(fmt.Sprintf("%s %s. %s", p.label, strings.TrimRight(cause, ". \n"), advice))
	output := p.redact(p.output.String()) // Before the cut, which could leave half a key.
	output = strings.TrimSpace(ansi.Strip(cut.Tail(output, maxTailBytes)))
	if output != "" {
		text += "\nIts last output:\n" + cut.LastLines(output, maxTailLines)
	}
	return errors.New(text)
}

// redact keeps keys out of the transcript, which is stored.
func (p *process) redact(text string) string {
	for _, entry := range p.env {
		if name, value, _ := strings.Cut(entry, "="); secret.Variable(name, value) && len(value) >= 8 {
			text = strings.ReplaceAll(text, value, "$"+name)
		}
	}
	return redact.MaskKnown(text, p.keys)
}

// explain turns the error of a request into a fault.
func (p *process) explain(err error) error {
	refusal, ok := errors.AsType[*sdk.RequestError](err)
	if !ok || refusal.Code == codeInternal { // The SDK gives a broken connection this code too.
		select {
		case <-p.ctx.Done():
			return p.stopped()
		case <-time.After(exitWait):
		}
	}
	if !ok {
		return err
	}
	if refusal.Code == codeAuthRequired {
		p.host.mu.Lock()
		defer p.host.mu.Unlock()
		p.host.evict(p) // A new process will find the new credentials.
		advice := "To do so, " + p.signIn + "; then go on with /retry."
		return signedOut{p.fault("needs you to sign in: "+failureOf(refusal).text, advice)}
	}
	return p.fail(failureOf(refusal))
}

// signedOut is the error of an agent that needs the person to sign in.
type signedOut struct{ error }

// stopped waits for the end of a process that is ending, and tells of it.
func (p *process) stopped() error {
	<-p.ended
	return p.fault("stopped ("+p.exit+")", "Nothing was sent again; /retry or the next prompt starts it anew.")
}
