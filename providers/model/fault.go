package model

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Fault is a failed request, in one line for a person.
type Fault struct {
	Kind FaultKind
	// Cause says what happened, and Advice what to do about it.
	Cause, Advice string
	// RetryAfter is the wait that the server asked for, if it did.
	RetryAfter *time.Duration
}

func (f *Fault) Error() string { return f.Cause + ". " + f.Advice }

// FaultKind tells what can be done about a fault.
type FaultKind int

// The kinds of fault.
const (
	// Permanent needs a person.
	Permanent FaultKind = iota
	// Transient may pass with time.
	Transient
	// Unreachable is a server that takes no connection.
	Unreachable
	// TooLong is a conversation that exceeds the model's context window.
	TooLong
	// Rejected is a request that the provider finds something else wrong with.
	Rejected
)

const (
	adviceLater = "Try again later, or pick another model with /model."
	maxQuote    = 400
)

// Refused explains an error that the server sent, as an HTTP response or, with a
// nil header and a status of 0, inside a stream.
func (t Target) Refused(status int, header http.Header, body []byte) *Fault {
	status, message := readError(status, body)
	says := func(phrases ...string) bool { return mentions(string(body), phrases) }
	fault := func(kind FaultKind, cause, advice string) *Fault {
		return &Fault{Kind: kind, Cause: cause + " (" + t.quote(message) + ")", Advice: advice, RetryAfter: retryAfter(header)}
	}
	// OpenAI and Anthropic may say whether another try can help.
	transient := Transient
	if header.Get("X-Should-Retry") == "false" {
		transient = Permanent
	}
	switch {
	case status == http.StatusUnauthorized || says("api_key_invalid", "valid api key", "api key not valid"):
		return t.badKey()
	case status == http.StatusPaymentRequired || says("insufficient_quota", "credit balance", "insufficient balance", "billing_error"):
		return fault(Permanent, "Your "+t.Provider+" account is out of credit", "Add some, or pick another model with /model.")
	case status == http.StatusTooManyRequests || says("rate_limit") && status != http.StatusRequestEntityTooLarge:
		return fault(transient, t.Provider+" is limiting your requests", adviceLater)
	case status == http.StatusRequestEntityTooLarge || says(tooLongPhrases()...):
		return fault(TooLong, "The conversation is too long for "+t.name(), "Shorten the prompt with /edit, start afresh with /new, or pick a larger model with /model.")
	case says("image input is not supported", "support image input"): // llama-server says so with 500, and OpenRouter with 404
		return fault(Rejected, t.name()+" takes no images", "Pick another model with /model.")
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout || says("overloaded", "server_error") ||
		status == 0 && says(`"api_error"`, "timeout_error") || status == http.StatusConflict || header.Get("X-Should-Retry") == "true":
		return fault(transient, t.Provider+" failed", adviceLater)
	case says("model_not_found", "not a valid model", "invalid model", "unknown model") || status == http.StatusNotFound && says("model"):
		return fault(Permanent, fmt.Sprintf("%s has no model %q", t.Provider, t.ID), "Pick one with /model, or correct the model setting.")
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status/100 == 3:
		return t.notAnAPI(fmt.Sprint("HTTP ", status))
	default:
		return fault(Rejected, t.Provider+" refused the request", "Try again, or pick another model with /model.")
	}
}

func mentions(text string, phrases []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// tooLongPhrases are the ways in which servers say that the context is full.
func tooLongPhrases() []string {
	return []string{
		"context length", "context_length", "context window", "context size", "context limit",
		"prompt is too long", "prompt too long", "input is too long", "maximum prompt length",
		"exceeds the maximum number of tokens", "reduce the length of the messages", "model token limit",
	}
}

// badKey does not quote the server, which may repeat a part of the key.
func (e Endpoint) badKey() *Fault {
	fault := &Fault{Cause: e.Provider + " rejected the API key", Advice: "Set " + e.KeyEnv + " to a valid key and start agentls again."}
	if e.Key == "" {
		fault.Cause = e.Provider + " needs an API key"
	}
	if e.KeyEnv == "" {
		fault.Advice = "Run `agentls auth login " + e.Provider + "`, or set providers." + e.Provider + ".api_key_env or api_key_command."
	}
	return fault
}

// notAnAPI explains an answer that no model server would give.
func (e Endpoint) notAnAPI(answer string) *Fault {
	return &Fault{
		Cause:  fmt.Sprintf("%s does not answer like a model API (%s)", e.address(), e.quote(answer)),
		Advice: "Check the base URL of " + e.Provider + ", which usually ends in /v1.",
	}
}

// Broken explains a connection that could not be made, or did not last.
func (e Endpoint) Broken(err error) *Fault {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	unreachable := func(kind FaultKind, route string, reason error, advice string) *Fault {
		cause := fmt.Sprintf("Cannot reach %s at %s%s (%s)", e.Provider, e.address(), route, e.quote(reason.Error()))
		return &Fault{Kind: kind, Cause: cause, Advice: advice}
	}
	op, _ := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case op != nil && op.Op == "proxyconnect":
		return unreachable(Unreachable, " through the proxy", op.Err, "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY.")
	case op != nil && op.Op == "dial":
		return unreachable(Unreachable, "", op.Err, "Check that the server is running, the address is right and the network is up.")
	case untrusted || notTLS || errors.Is(err, http.ErrSchemeMismatch):
		return unreachable(Permanent, "", err, "Check the address and the server's certificate.")
	default:
		return &Fault{Kind: Transient, Cause: "Lost the connection to " + e.Provider + " (" + e.quote(err.Error()) + ")", Advice: adviceLater}
	}
}

// address returns the base URL without the parts that may hold a secret.
func (e Endpoint) address() string {
	u, err := url.Parse(e.BaseURL)
	if err != nil {
		return e.Provider
	}
	return u.Scheme + "://" + u.Host + u.Path
}

// quote makes a server's words one short line that holds no secret of ours.
func (e Endpoint) quote(text string) string {
	secrets := []string{e.Key}
	for _, values := range e.Header {
		secrets = append(secrets, values...)
	}
	for _, secret := range secrets {
		// Shorter ones are placeholders such as "x", and would blot out ordinary words.
		if len(secret) >= 8 {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	line := []rune(strings.TrimSuffix(strings.Join(strings.Fields(text), " "), "."))
	if len(line) > maxQuote {
		return string(line[:maxQuote]) + "…"
	}
	return string(line)
}

// readError finds the message among the shapes that servers give an error, and
// the status too where the response had none.
func readError(status int, body []byte) (int, string) {
	root := gjson.ParseBytes(body)
	if root.IsArray() {
		root = root.Get("0")
	}
	status = cmp.Or(status, int(root.Get("error.code").Int()))
	for _, path := range []string{"error.metadata.raw", "error.message", "error", "message", "detail"} {
		if message := root.Get(path).String(); message != "" {
			return status, message
		}
	}
	if text := strings.TrimSpace(string(body)); text != "" && text[0] != '<' {
		return status, text
	}
	return status, fmt.Sprint("HTTP ", status, " ", http.StatusText(status))
}

func retryAfter(header http.Header) *time.Duration {
	wait := func(amount float64, unit time.Duration) *time.Duration {
		return new(time.Duration(min(max(amount, 0), 1e9) * float64(unit)))
	}
	if milliseconds, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		return wait(milliseconds, time.Millisecond)
	}
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil {
		return wait(seconds, time.Second)
	}
	if at, err := http.ParseTime(value); err == nil {
		return new(max(time.Until(at), 0))
	}
	return nil
}
