package model

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/openai/openai-go/v3/option"
	"github.com/tidwall/gjson"
)

// List is a field of a request whose elements are encoded already, in parts. One without parts is left out.
type List struct {
	Field string
	Parts [][]byte
}

// Middleware stands between an API and the network.
//
// It adds lists to the request's JSON: the history and the tools, which the SDK would encode and copy
// again at each step. A response is either a mended stream of events or a *Fault.
func (t Target) Middleware(lists ...List) option.Middleware {
	return func(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		if err := addLists(request, lists); err != nil {
			return nil, err
		}
		request.Header.Set("Accept", "text/event-stream")
		began := time.Now()
		response, err := next(request)
		if err != nil {
			return nil, err
		}
		slog.Debug("a model answers",
			"model", t.name(), "address", t.address(), "status", response.StatusCode, "after", time.Since(began))
		body := bufio.NewReader(response.Body)
		if fault := t.notAStream(response, body); fault != nil {
			_ = response.Body.Close()
			return nil, fault
		}
		response.Body = t.mend(response, body)
		return response, nil
	}
}

func addLists(request *http.Request, lists []List) error {
	object, err := io.ReadAll(request.Body)
	if err != nil {
		return err
	}
	parts := [][]byte{bytes.TrimSuffix(object, []byte("}"))}
	for _, list := range lists {
		if len(list.Parts) > 0 {
			start := []byte(`,"` + list.Field + `":[`)
			parts = slices.Concat(parts, [][]byte{start}, list.Parts, [][]byte{[]byte("]")})
		}
	}
	parts = append(parts, []byte("}"))
	request.ContentLength = 0
	for _, part := range parts {
		request.ContentLength += int64(len(part))
	}
	request.GetBody = func() (io.ReadCloser, error) {
		return io.NopCloser(new(net.Buffers(slices.Clone(parts)))), nil
	}
	request.Body, err = request.GetBody()
	return err
}

// notAStream explains a response that is an error or plain JSON, and returns nil for any other.
func (t Target) notAStream(response *http.Response, body *bufio.Reader) *Fault {
	whole := func() string {
		text, _ := io.ReadAll(io.LimitReader(body, 1<<20)) // a part will do
		return string(text)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return t.refused(response.StatusCode, response.Header, whole())
	}
	if first, _ := body.Peek(1); string(first) != "{" {
		return nil
	}
	// Some servers send their errors with a status of 200.
	if text := whole(); gjson.Get(text, "error").String() != "" {
		return t.Refused(text)
	}
	return t.notAnAPI("it sent JSON, not a stream")
}

// Unfinished explains a stream that ended before its last event, with err or without.
// It returns a *Fault or the error of ctx.
func (t Target) Unfinished(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = errors.New("a chunk is not JSON")
	}
	return t.Broken(cmp.Or(err, errCutOff))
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
