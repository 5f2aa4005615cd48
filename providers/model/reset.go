package model

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentls/providers/resets"
)

// retryAfter returns the wait that a refusal asks for, or nil.
func retryAfter(header http.Header, body string) *time.Duration {
	if milliseconds, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		return seconds(milliseconds / 1000)
	}
	details := errorObject(body).Get("error")
	for _, value := range []string{
		header.Get("Retry-After"),
		details.Get("details.#(retryDelay).retryDelay").Str, // Gemini's RetryInfo
		details.Get("resets_in_seconds").String(),
	} {
		if wait := readWait(value); wait != nil {
			return wait
		}
	}
	// OpenAI, Groq and Anthropic may say it only in words.
	now := time.Now().UTC()
	if at := resets.Find(body, now); !at.IsZero() {
		return new(max(at.Sub(now), 0))
	}
	return nil
}

// exhaustedUntil returns the wait until the last of the used-up limits resets, or nil. Each limit has
// a pair of headers, such as x-ratelimit-remaining-tokens and x-ratelimit-reset-tokens.
func exhaustedUntil(header http.Header, body string) (longest *time.Duration) {
	all := map[string]string{}
	for name, values := range header {
		all[strings.ToLower(name)] = values[0]
	}
	for name, value := range errorObject(body).Get("error.metadata.headers").ForEach { // OpenRouter's
		all[strings.ToLower(name.Str)] = value.String()
	}
	for name, value := range all {
		if value != "0" || !strings.Contains(name, "ratelimit") || !strings.Contains(name, "remaining") {
			continue
		}
		wait := readWait(all[strings.Replace(name, "remaining", "reset", 1)])
		if wait != nil && (longest == nil || *wait > *longest) {
			longest = wait
		}
	}
	return longest
}

// readWait reads a duration or a time, in any of the forms that servers use. It returns nil for anything else.
func readWait(value string) *time.Duration {
	until := func(at time.Time) *time.Duration { return new(max(time.Until(at), 0)) }
	if number, err := strconv.ParseFloat(value, 64); err == nil {
		switch {
		case number > 1e11: // milliseconds since 1970
			return until(time.UnixMilli(int64(min(number, 1e14))))
		case number > 1e9: // seconds since 1970
			return until(time.Unix(int64(number), 0))
		}
		return seconds(number)
	}
	if wait, err := time.ParseDuration(value); err == nil {
		return new(max(wait, 0))
	}
	if at, err := time.Parse(time.RFC3339, value); err == nil {
		return until(at)
	}
	if at, err := http.ParseTime(value); err == nil {
		return until(at)
	}
	return nil
}

func seconds(amount float64) *time.Duration {
	return new(time.Duration(min(max(amount, 0), 1e9) * float64(time.Second)))
}

// errorObject unwraps the list that Gemini puts around an error.
func errorObject(body string) gjson.Result {
	root := gjson.Parse(body)
	if root.IsArray() {
		return root.Get("0")
	}
	return root
}
