package model

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Exchange makes one request with post and reads its stream with read. It turns
// whatever goes wrong into a *Fault or the error of ctx.
func (t Target) Exchange(
	ctx context.Context, post func(context.Context) (*http.Response, error), read func(*http.Response) (Reply, error),
) (Reply, error) {
	attempt, cancel := context.WithCancel(ctx)
	defer cancel()
	began := time.Now()
	response, err := post(attempt)
	if response != nil {
		slog.Debug("a model answers", "model", t.name(), "address", t.address(), "status", response.StatusCode, "after", time.Since(began))
		defer func() { _ = response.Body.Close() }()
	}
	var reply Reply
	switch {
	case response != nil && response.StatusCode >= http.StatusMultipleChoices:
		text, _ := io.ReadAll(response.Body) // the status alone will do
		err = t.Refused(response.StatusCode, response.Header, text)
	case err != nil:
		err = t.Broken(err)
	default:
		reply, err = t.readStream(response, read)
	}
	if err != nil {
		return Reply{}, cmp.Or(ctx.Err(), err)
	}
	// The connection can be used again once it is read to its end, which is not worth a long wait.
	defer time.AfterFunc(200*time.Millisecond, cancel).Stop()
	_, _ = io.Copy(io.Discard, response.Body)
	return reply, nil
}

func (t Target) readStream(response *http.Response, read func(*http.Response) (Reply, error)) (Reply, error) {
	// The SDKs' decoders drop a last event that no empty line follows.
	body := bufio.NewReader(io.MultiReader(response.Body, strings.NewReader("\n\n")))
	if first, _ := body.Peek(1); string(first) != "{" {
		return read(&http.Response{Header: response.Header, Body: io.NopCloser(&standardEvents{lines: body})})
	}
	// Some servers send their errors with a status of 200.
	text, _ := io.ReadAll(io.LimitReader(body, 1<<20)) // a part will do
	if gjson.GetBytes(text, "error").String() != "" {
		return Reply{}, t.Refused(0, nil, text)
	}
	return Reply{}, t.notAnAPI("it sent JSON, not a stream")
}

// Unfinished explains a stream that ended, with err or without, before its last event.
func (t Target) Unfinished(response *http.Response, started bool, err error) *Fault {
	if kind := response.Header.Get("Content-Type"); !started && err == nil && !strings.Contains(kind, "event-stream") {
		return t.notAnAPI("it sent " + cmp.Or(kind, "nothing") + ", not a stream")
	}
	return t.Broken(cmp.Or(err, errors.New("the reply was cut off")))
}

// Filtered explains a reply that the provider stopped because of what it was about.
func (t Target) Filtered() *Fault {
	return &Fault{
		Cause:  "The content filter of " + t.Provider + " stopped the reply",
		Advice: "Put it another way with /edit, or pick another model with /model.",
	}
}

// Abandoned explains a reply that the provider gave up on, with only a code for a reason.
func (t Target) Abandoned(reason string) *Fault {
	return &Fault{Kind: Transient, Cause: t.Provider + " broke off the reply (" + reason + ")", Advice: adviceLater}
}
