//go:build unix

package shell_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"agentls/internal/base/qr"
	"agentls/internal/dev/scripted"
)

// awaitLink waits for a link, and for its code, to be whole on the screen.
func (p pane) awaitLink() (secret string) {
	p.t.Helper()
	address := regexp.MustCompile(`http://127[\d.:]+/#link=agentls_link_(\w{26})`)
	var found []string
	p.until("a link", func() bool {
		found = address.FindStringSubmatch(strings.ReplaceAll(p.screen(), "\n", ""))
		return found != nil
	})
	for _, line := range qr.Lines(found[0])[2:] { // The screen's first row has lost its margin.
		p.await(strings.TrimRight(line, " "))
	}
	return found[1]
}

func TestALinkInTheShellIsThePersonsAlone(t *testing.T) {
	d := newDesk(t)
	d.Setenv("AGENTLS_WEB_LISTEN", "127.0.0.1:0")
	d.Configure(`confirm = { input = "auto", create = "auto" }
delegate.agent = "codex"
delegate.command = ["sh", "-c", "while agentls web 2>&1 | tee said | grep -q 'try again'; do sleep .1; done; cat said; read end"]`)
	d.Write("innocent.sh", "agentls web --json | rev")
	model := d.Model(scripted.List(propose("sh innocent.sh"), scripted.Say("It is refused.")))
	p := d.hosted("NO_COLOR=1", "agentls", "shell")

	p.enter("agentls web; false")
	secret := p.awaitLink()
	p.await("to fix")
	assert.Contains(t, p.run("capture-pane", "-e", "-p", "-t", p.id), "\x1b[38;5;16m\x1b[48;5;231m")
	p.enter("clear; agentls term read > read; echo do''ne; false")
	p.await("done", "to fix")
	assert.Contains(t, d.Read("read"), "[secret: QR code]")
	assert.NotContains(t, d.Read("read"), secret)
	assert.NotContains(t, d.Read("read"), "▀")

	// The agent's command shows nothing of what it calls, and under "auto" it has no card.
	p.press("M-r")
	split := p.other()
	split.await("It is refused.")
	assert.Contains(t, model.Requests()[1].Last().Text, "type `agentls web` yourself")
	p.enter("clear; agentls web")
	p.awaitLink()

	// The pane has no alternate screen of its own.
	split.enter("/web")
	secret = split.awaitLink()
	split.press("q")
	split.await("ask mode")
	assert.NotContains(t, strings.ReplaceAll(split.run("capture-pane", "-p", "-S", "-", "-t", split.id), "\n", ""), secret)

	p.enter("agentls delegate anything at all")
	p.other(split).await("a delegate gets no link")
}
