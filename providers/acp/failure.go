package acp

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentls/internal/base/cut"
	"agentls/providers/resets"
	"agentls/session/quota"
	"agentls/session/state"
)

// maxCause bounds, in bytes, an agent's words about a limit.
const maxCause = 500

// failure is why an agent could not go on, in the program's own words. What its model writes is never one.
type failure struct {
	text string
	// kind is the agent's name for the cause, and status the vendor's HTTP status. Either may be missing.
	kind   string
	status int
}

// limitSigns tell the failures that come of a rate, usage or credit limit.
type limitSigns struct {
	kinds []string
	// phrases are in lower case.
	phrases []string
}

// vendorPhrases are the vendors' own words, which any agent may pass on.
var vendorPhrases = []string{
	"rate limit", "usage limit", "too many requests", "exceeded your current quota",
	"payment required", "credit balance", "insufficient credit", "insufficient balance", "more credits",
}

func (s limitSigns) match(f failure) bool {
	text := strings.ToLower(f.text)
	said := func(phrase string) bool { return strings.Contains(text, phrase) }
	return f.status == http.StatusTooManyRequests || f.status == http.StatusPaymentRequired ||
		slices.Contains(s.kinds, f.kind) || slices.ContainsFunc(slices.Concat(s.phrases, vendorPhrases), said)
}

// failureOf reads an agent's answer to a request that it failed.
func failureOf(refusal *sdk.RequestError) failure {
	var data struct{ Message, Details, Error string }
	if json.Unmarshal(refusal.Data, &data) != nil {
		_ = json.Unmarshal(refusal.Data, &data.Details) // Data may be anything, or absent.
	}
	f := failure{text: refusal.Message, status: refusal.Code}
	for _, detail := range []string{data.Message, data.Details, data.Error} {
		if !strings.Contains(f.text, detail) {
			f.text += ": " + detail
		}
	}
	f.text = strings.TrimPrefix(f.text, "Internal error: ")
	f.kind, _ = field[string](refusal.Data, "errorKind", "codexErrorInfo")
	return f
}

// failed is the error of a failure. It keeps the agent's words, which some agents also send as a reply.
type failed struct {
	error
	words string
}

func (f failed) Unwrap() error { return f.error }

// fail returns the error of a failure: a quota.Error if that is a limit.
func (p *process) fail(f failure) error {
	text := cmp.Or(strings.TrimSpace(f.text), "it gave no cause")
	if !p.limits.match(f) {
		return failed{p.fault("failed: "+text, "Try again with /retry, or /restart it."), f.text}
	}
	cause := p.label + " is at a limit: " + head(strings.Join(strings.Fields(p.redact(text)), " "), maxCause)
	return failed{&quota.Error{Cause: cause, Resets: resets.Find(text, time.Now().In(p.env.Zone()))}, f.text}
}

// takeFailureText reports whether a piece of a reply only tells of the noted failure. It expects the lock.
func (x *exchange) takeFailureText(piece piece) bool {
	f := x.failure
	if f == nil || piece.kind != state.ItemAssistant || piece.message != "" || !strings.Contains(piece.text, f.text) {
		return false
	}
	f.text = cmp.Or(f.text, piece.text)
	return true
}

// goesOn notes that the agent works, so that no earlier failure has ended its turn. It expects the lock.
func (x *exchange) goesOn() {
	if f := x.failure; f != nil && f.text != "" {
		x.turn.Notice(x.process.label + " went on after an error: " + cut.FirstLine(x.process.redact(f.text)))
	}
	x.failure, x.retrying = nil, false
}

// outcome returns the error with which a prompt has ended, given that of the agent's answer.
func (x *exchange) outcome(err error) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	noted := x.failure
	x.failure = nil
	if err == nil && noted != nil {
		err = x.process.fail(*noted)
	}
	// The failure's words are no part of the answer, and the turn's end shows them.
	if f, ok := errors.AsType[failed](err); ok && x.kind == state.ItemAssistant {
		if last := strings.TrimSpace(string(x.said[x.streamStart:])); strings.HasSuffix(f.words, last) {
			x.stream.Discard()
			x.said = x.said[:x.streamStart]
		}
	}
	return err
}
