package model

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"agentls/session/quota"
)

// Refused explains an error that the server sent inside a stream.
func (t Target) Refused(event string) *Fault { return t.refused(0, nil, event) }

// refused explains an error that the server sent. The status is 0 where HTTP gave none.
func (t Target) refused(status int, header http.Header, body string) *Fault {
	status, message := readError(status, body)
	// The refusal of a field repeats its value, which may be the model's words on any subject.
	echoes := mentions(body, []string{"extra_forbidden"})
	says := func(phrases ...string) bool { return !echoes && mentions(body, phrases) }
	fault := func(kind FaultKind, cause, advice string) *Fault {
		cause += " (" + t.quote(message) + ")"
		return &Fault{
			Kind: kind, Cause: cause, Advice: advice, RetryAfter: retryAfter(header, body), said: body,
			Denied: status == http.StatusForbidden, // Bedrock says so of a key that has expired.
		}
	}
	// OpenAI and Anthropic may say whether another try can help.
	shouldRetry := header.Get("X-Should-Retry")
	transient := Transient
	if shouldRetry == "false" {
		transient = Permanent
	}
	// No wait helps a request that is larger than a whole minute's tokens. OpenAI refuses that with 429.
	tooLarge := status == http.StatusRequestEntityTooLarge || says("input or output tokens must be reduced")
	switch {
	case status == http.StatusUnauthorized, says("api_key_invalid", "valid api key", "api key not valid"):
		return t.badKey()
	case status == http.StatusPaymentRequired,
		says("insufficient_quota", "credit balance", "insufficient balance", "billing_error"):
		return fault(Permanent, "Your "+t.Provider+" account is out of credit",
			"Add some, or pick another model with /model.").limited("Add some.")
	case says("api usage limits", "usage_limit_reached", "spend_limit_reached"):
		return fault(Permanent, "Your "+t.Provider+" account has reached its usage limit", adviceLater).limited("")
	// Gemini asks for a short wait even when the day's quota is gone.
	case status == http.StatusTooManyRequests && says("perday"):
		used := fault(Permanent, "Your "+t.Provider+" account has used up its quota for the day", adviceLater)
		if used.RetryAfter != nil && *used.RetryAfter <= maxWait {
			used.RetryAfter = nil
		}
		return used.limited("")
	case !tooLarge && (status == http.StatusTooManyRequests || says("rate_limit")):
		slow := fault(transient, t.Provider+" is limiting your requests", adviceLater)
		slow.RetryAfter = cmp.Or(slow.RetryAfter, exhaustedUntil(header, body))
		return slow.limited("")
	case tooLarge, says(tooLongPhrases()...):
		return fault(TooLong, "The conversation is too long for "+t.name(),
			"Shorten the prompt with /edit, start afresh with /new, or pick a larger model with /model.")
	// llama-server says this with the status 500, and OpenRouter with 404.
	case says("image input is not supported", "support image input"):
		return fault(Rejected, t.name()+" takes no images", "Pick another model with /model.")
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout, status == http.StatusConflict,
		says("overloaded", "server_error"), status == 0 && says(`"api_error"`, "timeout_error"), shouldRetry == "true":
		return fault(transient, t.Provider+" failed", adviceLater)
	case says("model_not_found", "not a valid model", "invalid model", "unknown model", "deploymentnotfound"),
		status == http.StatusNotFound && says("model"):
		return fault(Permanent, fmt.Sprintf("%s has no model %q", t.Provider, t.ID),
			"Pick one with /model, or correct the model setting.")
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status/100 == 3:
		return t.notAnAPI(fmt.Sprint("HTTP ", status))
	default:
		return fault(Rejected, t.Provider+" refused the request", "Try /retry, or pick another model with /model.")
	}
}

// limited marks a fault as a limit's, which ends when the wait does. The advice tells how to lift it.
func (f *Fault) limited(advice string) *Fault {
	f.Limit = &quota.Error{Cause: f.Cause, Advice: advice}
	if f.RetryAfter != nil {
		f.Limit.Resets = time.Now().Add(*f.RetryAfter)
	}
	return f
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
		"range of input length",
	}
}

// readError finds the message among the shapes that servers give an error, and
// the status too where the response had none.
func readError(status int, body string) (int, string) {
	root := errorObject(body)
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
