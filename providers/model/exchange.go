package model

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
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
		request.Header.Set("Accept", "text/event-stream")
		response, err := t.send(request, next, lists)
		if err != nil {
			return nil, err
		}
		stream, err := t.stream(response.Body)
		if err != nil {
			_ = response.Body.Close()
			return nil, err
		}
		response.Body = t.mend(response, stream, func() { heard(request.Context()) })
		return response, nil
	}
}

// Lines is Middleware for an API that streams a JSON value to a line. It yields them until it yields an error.
func (t Target) Lines(request *http.Request, lists ...List) iter.Seq2[gjson.Result, error] {
	return func(yield func(gjson.Result, error) bool) {
		response, err := t.send(request, t.Client.Do, lists)
		if err != nil {
			yield(gjson.Result{}, err)
			return
		}
		defer func() { _ = response.Body.Close() }()
		for values := json.NewDecoder(response.Body); err == nil; {
			var value json.RawMessage
			if err = values.Decode(&value); errors.Is(err, io.EOF) {
				err = errCutOff
			} else if err == nil {
				heard(request.Context())
			}
			if !yield(gjson.ParseBytes(value), err) {
				return
			}
		}
	}
}

// send returns a response with a good status, or else an error.
func (t Target) send(request *http.Request, next option.MiddlewareNext, lists []List) (*http.Response, error) {
	if err := addLists(request, lists); err != nil {
		return nil, err
	}
	began := time.Now()
	response, err := next(request)
	if err != nil {
		return nil, err
	}
	slog.Debug("a model answers",
		"model", t.name(), "address", t.address(), "status", response.StatusCode, "after", time.Since(began))
	if response.StatusCode < http.StatusMultipleChoices {
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // a part will do
	return nil, t.refused(response.StatusCode, response.Header, string(text))
}

func addLists(request *http.Request, lists []List) error {
	if len(lists) == 0 {
		return nil
	}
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

// stream returns the events in a body, which may also be one whole reply in JSON.
func (t Target) stream(raw io.Reader) (io.Reader, error) {
	body := bufio.NewReader(raw)
	// A server that has nothing yet may send blank lines to keep the connection.
	first, err := body.Peek(1)
	for ; err == nil && first[0] <= ' '; first, err = body.Peek(1) {
		_, _ = body.Discard(1) // It is in the buffer.
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(first) != "{" {
		return body, nil
	}
	text, err := io.ReadAll(io.LimitReader(body, maxLine))
	switch {
	case err != nil:
		return nil, err
	case !json.Valid(text):
		return nil, errCutOff
	case gjson.GetBytes(text, "error").String() != "": // Some servers send their errors with a status of 200.
		return nil, t.Refused(string(text))
	}
	if events := asStream(string(text)); events != nil {
		return events, nil
	}
	return nil, t.notAnAPI("it sent JSON that is not a reply")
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

// Blind explains a request with images for a model that cannot see them.
func (t Target) Blind() *Fault {
	return &Fault{Kind: Rejected, Cause: t.name() + " takes no images", Advice: "Pick another model with /model."}
}

// Abandoned explains a reply that the provider gave up on, with only a code for a reason.
func (t Target) Abandoned(reason string) *Fault {
	return &Fault{Kind: Transient, Cause: t.Provider + " broke off the reply (" + reason + ")", Advice: adviceLater}
}
