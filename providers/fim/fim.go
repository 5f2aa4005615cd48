// Package fim asks a fill-in-the-middle model: through llama.cpp's /infill, Ollama's suffix or Mistral's FIM.
package fim

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentls/providers/model"
	"agentls/session/inline"
)

// patience is how long a suggestion may take. It is long for the sake of a machine without a GPU.
const patience = 30 * time.Second

const adviceModel = "Set completion.model to a fill-in-the-middle model that the server has."

// unable is how each server says that a model was not made for this.
var unable = []string{"Infill is not supported", "does not support insert", "FIM is not enabled"}

// Model implements inline.Model. Its errors are an *inline.Failure, or that of the context.
type Model struct {
	// API is Llama, Ollama or Mistral.
	API    string
	Target model.Target
}

// Load has Ollama load the model. It would give that up whenever a key ended the request for a suggestion.
func (m Model) Load(ctx context.Context) error {
	if m.API != Ollama {
		return nil
	}
	// With a suffix it also says whether the model can fill a gap.
	_, err := m.post(ctx, object{"model": m.Target.ID, "suffix": "\n", "stream": false})
	return m.Explain(err)
}

// Fill implements inline.Model.
func (m Model) Fill(ctx context.Context, gap inline.Gap) (inline.Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	body, err := m.post(ctx, apis[m.API].request(m.Target.ID, gap))
	if err != nil {
		return inline.Reply{}, m.Explain(err)
	}
	reply, ok := apis[m.API].reply(body)
	if !ok {
		return reply, &inline.Failure{
			Cause:  fmt.Sprintf("%s does not answer in the API %q", m.Target.Provider, m.API),
			Advice: "Check its base URL, and completion.api.",
		}
	}
	return reply, nil
}

func (m Model) post(ctx context.Context, fields object) (body gjson.Result, err error) {
	encoded, _ := json.Marshal(fields) // Texts and numbers always encode.
	address := apis[m.API].address(m.Target.BaseURL)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(encoded))
	if err != nil {
		return body, m.Target.Broken(err)
	}
	request.Header = m.Target.Headers("Authorization")
	request.Header.Set("Content-Type", "application/json")
	for body, err = range m.Target.Lines(request) {
		break // The reply is one value.
	}
	switch {
	case err != nil:
		return body, m.Target.Unfinished(ctx, err)
	case body.Get("error").String() != "":
		return body, m.Target.Refused(body.Raw)
	}
	return body, nil
}

// Explain gives a fault advice that holds at a cursor, where there are no slash commands.
func (m Model) Explain(err error) error {
	name := m.Target.Provider + "/" + m.Target.ID
	if errors.Is(err, context.DeadlineExceeded) {
		cause := fmt.Sprintf("%s gave no answer in %s", name, patience)
		return &inline.Failure{Cause: cause, Advice: "Check the server, or set a smaller completion.model."}
	}
	fault, ok := errors.AsType[*model.Fault](err)
	if !ok {
		return err
	}
	failure := &inline.Failure{Cause: fault.Cause, Advice: fault.Advice}
	if fault.RetryAfter != nil {
		failure.Wait = *fault.RetryAfter
	}
	switch {
	case slices.ContainsFunc(unable, func(words string) bool { return strings.Contains(fault.Cause, words) }):
		failure.Cause, failure.Advice = name+" cannot fill in the middle of a text", adviceModel
	case fault.Kind == model.TooLong:
		failure.Cause = "The text around the cursor is too long for " + name
		failure.Advice = "Give the model a context of 4,096 tokens or more."
	case fault.Kind == model.Transient || fault.Limit != nil:
		failure.Advice = "It is asked again after a pause."
	case strings.Contains(fault.Advice, "/model"):
		failure.Advice = adviceModel
	}
	return failure
}
