package scripted

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"agentls/internal/base/lazy"
)

// This file holds what single vendors refuse in Chat Completions. A word in the model's id says whose rules apply.

func checkVendor(request *Request) error {
	body := gjson.ParseBytes(request.Body)
	for word, check := range map[string]func(*Request, gjson.Result) error{
		"mistral": checkMistral, "deepseek": checkDeepSeek, "cerebras": checkCerebras, "gemini": checkGemini,
		"template": checkTemplate,
	} {
		if strings.Contains(strings.ToLower(request.Model), word) {
			if err := check(request, body); err != nil {
				return err
			}
		}
	}
	return nil
}

var mistralID = lazy.Regexp(`^[a-zA-Z0-9]{9}$`)

func checkMistral(request *Request, body gjson.Result) error {
	if body.Get("stream_options").Exists() {
		return errors.New(`{"detail":[{"type":"extra_forbidden","loc":["body","stream_options"]}]}`)
	}
	for i, m := range request.Messages {
		if i > 0 && m.Role == "user" && request.Messages[i-1].Role == "tool" {
			return wording("Unexpected role 'user' after role 'tool'")
		}
		for _, call := range m.Calls {
			if !mistralID().MatchString(call.ID) {
				return wording("Tool call id was " + call.ID + " but must be a-z, A-Z, 0-9, with a length of 9.")
			}
		}
	}
	return checkTemplate(request, body)
}

// checkTemplate is a chat template like Devstral's, which does not count calls and their results.
func checkTemplate(request *Request, _ gjson.Result) error {
	usersTurn := true
	for _, m := range request.Messages {
		if m.Role == "tool" || len(m.Calls) > 0 {
			continue
		}
		if (m.Role == "user") != usersTurn {
			return wording("After the optional system message, conversation roles must alternate " +
				"user and assistant roles except for tool calls and results.")
		}
		usersTurn = !usersTurn
	}
	return nil
}

func checkDeepSeek(_ *Request, body gjson.Result) error {
	for _, m := range body.Get("messages").Array() {
		if m.Get("tool_calls").Exists() && m.Get("reasoning_content").Type != gjson.String {
			return wording("The `reasoning_content` in the thinking mode must be passed back to the API.")
		}
	}
	return nil
}

func checkCerebras(_ *Request, body gjson.Result) error {
	for i, m := range body.Get("messages").Array() {
		if m.Get("reasoning_content").Exists() {
			return fmt.Errorf("property 'messages.%d.assistant.reasoning_content' is unsupported", i)
		}
	}
	return nil
}

func checkGemini(request *Request, _ gjson.Result) error {
	if strings.Contains(string(request.Body), `"data:image/gif;`) {
		return wording("Unsupported MIME type: image/gif")
	}
	return nil
}

// wording is an error in a vendor's own words.
type wording string

func (w wording) Error() string { return string(w) }
