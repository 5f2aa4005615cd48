package model

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Refused explains an error that the server sent inside a stream.
func (t Target) Refused(event string) *Fault { return t.refused(0, nil, event) }

// refused explains an error that the server sent. The status is 0 where HTTP gave none.
func (t Target) refused(status int, header http.Header, body string) *Fault {
	status, message := readError(status, body)
	says := func(phrases ...string) bool { return mentions(body, phrases) }
	fault := func(kind FaultKind, cause, advice string) *Fault {
		cause += " (" + t.quote(message) + ")"
		return &Fault{Kind: kind, Cause: cause, Advice: advice, RetryAfter: retryAfter(header)}
	}
	// OpenAI and Anthropic may say whether another try can help.
	shouldRetry := header.Get("X-Should-Retry")
	transient := Transient
	if shouldRetry == "false" {
		transient = Permanent
	}
	switch {
	case status == http.StatusUnauthorized, says("api_key_invalid", "valid api key", "api key not valid"):
		return t.badKey()
	case status == http.StatusPaymentRequired,
		says("insufficient_quota", "credit balance", "insufficient balance", "billing_error"):
		return fault(Permanent, "Your "+t.Provider+" account is out of credit",
			"Add some, or pick another model with /model.")
	case status == http.StatusTooManyRequests, says("rate_limit") && status != http.StatusRequestEntityTooLarge:
		return fault(transient, t.Provider+" is limiting your requests", adviceLater)
	case status == http.StatusRequestEntityTooLarge, says(tooLongPhrases()...):
		return fault(TooLong, "The conversation is too long for "+t.name(),
			"Shorten the prompt with /edit, start afresh with /new, or pick a larger model with /model.")
	// llama-server says this with the status 500, and OpenRouter with 404.
	case says("image input is not supported", "support image input"):
		return fault(Rejected, t.name()+" takes no images", "Pick another model with /model.")
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout, status == http.StatusConflict,
		says("overloaded", "server_error"), status == 0 && says(`"api_error"`, "timeout_error"), shouldRetry == "true":
		return fault(transient, t.Provider+" failed", adviceLater)
	case says("model_not_found", "not a valid model", "invalid model", "unknown model"),
		status == http.StatusNotFound && says("model"):
		return fault(Permanent, fmt.Sprintf("%s has no model %q", t.Provider, t.ID),
			"Pick one with /model, or correct the model setting.")
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status/100 == 3:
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

// readError finds the message among the shapes that servers give an error, and
// the status too where the response had none.
func readError(status int, body string) (int, string) {
	root := gjson.Parse(body)
	if root.IsArray() {
		root = root.Get("0")
	}
	status = cmp.Or(status, int(root.Get("error.code").Int()))
	for _, path := range []string{"error.metadata.raw", "error.message", "error", "message", "detail"} {
		if message := root.Get(path).String(); message != "" {
			return status, message
		}
	}
	if text := strings.TrimSpace(body); text != "" && text[0] != '<' {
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
