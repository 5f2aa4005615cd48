package scripted

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentls/internal/base/lazy"
)

// This file holds what the hosted APIs refuse beyond a broken history, as their
// documentation and their SDKs describe it.

// sign stands for a provider's signature, or its encryption, of some reasoning.
func sign(reasoning string) string {
	return fmt.Sprint("signed-", crc32.ChecksumIEEE([]byte(reasoning)))
}

func checkTools(request *Request) error {
	names := map[string]bool{}
	tools := gjson.GetBytes(request.Body, "tools").Array()
	if len(tools) > 128 && tools[0].Get("function").Exists() {
		return wording("Invalid 'tools': array too long. Expected an array with maximum length 128.")
	}
	for i, tool := range tools {
		if function := tool.Get("function"); function.Exists() {
			tool = function
		}
		name := tool.Get("name").Str
		schema := tool.Get("[input_schema,parameters].0")
		switch {
		case !schema.Exists(): // It is one of the provider's own.
		case names[name] || len(name) > 64 || !identifier().MatchString(name):
			return fmt.Errorf("tools.%d: the name %q must be unique and match '^[a-zA-Z0-9_-]{1,64}$'", i, name)
		case schema.Get("type").Str != "object" || schema.Get("[oneOf,anyOf,allOf].0").Exists():
			return fmt.Errorf("tools.%d: the schema must be an object, without a top-level oneOf, allOf or anyOf", i)
		case tool.Get("parameters").Exists() && lacksItems(schema):
			return fmt.Errorf("tools.%d: array schema missing items", i)
		case tool.Get("parameters").Exists() && lookaround().MatchString(schema.Raw):
			return wording("Invalid JSON schema: regex lookaround is not supported.")
		case tool.Get("input_schema").Exists() && slices.ContainsFunc(schema.Get("properties.@keys").Array(), badKey):
			return fmt.Errorf("tools.%d.custom.input_schema.properties: Property keys should match pattern '%s'",
				i, propertyKey())
		}
		names[name] = true
	}
	return nil
}

var (
	identifier  = lazy.Regexp(`^[\w-]+$`)
	propertyKey = lazy.Regexp(`^[a-zA-Z0-9_.-]{1,64}$`)
	lookaround  = lazy.Regexp(`"pattern": ?"[^"]*\(\?(<|\\u003c)?[=!]`)
	binding     = lazy.Regexp(`claude-[a-z]+-5-[1-9]\b`)
)

func badKey(key gjson.Result) bool {
	return key.Type == gjson.String && !propertyKey().MatchString(key.Str)
}

func lacksItems(schema gjson.Result) bool {
	if schema.Type != gjson.JSON {
		return false
	}
	saysArray := func(kind gjson.Result) bool { return kind.Str == "array" }
	for key, child := range schema.ForEach {
		isArray := key.Str == "type" && slices.ContainsFunc(child.Array(), saysArray)
		if isArray && !schema.Get("items").Exists() || lacksItems(child) {
			return true
		}
	}
	return false
}

func checkMessages(request *Request) error {
	body := gjson.ParseBytes(request.Body)
	limit := body.Get("max_tokens").Int()
	budget := body.Get("thinking.budget_tokens").Int()
	thinking := body.Get("thinking.type").Str
	switch {
	case request.Header.Get("Anthropic-Version") == "":
		return errors.New("anthropic-version: header is required")
	case limit == 0:
		return errors.New("max_tokens: Field required")
	case thinking == "enabled" && (budget < 1024 || budget >= limit):
		return errors.New("thinking.budget_tokens must be at least 1024 and less than max_tokens")
	case thinking == "enabled" && strings.Contains(request.Model, "sonnet-5"),
		thinking == "adaptive" && strings.Contains(request.Model, "-4-5"):
		return fmt.Errorf("thinking.type.%s is not supported for this model", thinking)
	case strings.Count(string(request.Body), `"cache_control":`) > 4:
		return errors.New("a maximum of 4 blocks with cache_control may be provided")
	case body.Get("messages.@reverse.0.role").Str == "assistant":
		return errors.New("this model does not support assistant message prefill")
	}
	ids := map[string]bool{}
	prefixes := boundPrefixes(request)
	for i, message := range body.Get("messages").Array() {
		if err := checkBlocks(message.Get("content").Array(), ids, prefixes[i]); err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
	}
	return checkImages(body)
}

// boundPrefixes returns what a signature also covers, for each message and then for the reply. From 5.1 on,
// Claude binds its thinking to the system prompt, the tools and the messages before it.
func boundPrefixes(request *Request) []string {
	body := gjson.ParseBytes(request.Body)
	messages := body.Get("messages").Array()
	prefixes := make([]string, len(messages)+1)
	if !binding().MatchString(request.Model) {
		return prefixes
	}
	unmarked := strings.NewReplacer(`,"cache_control":{"type":"ephemeral"}`, "").Replace
	prefixes[0] = sign(unmarked(body.Get("[system,tools]").Raw))
	for i, message := range messages {
		prefixes[i+1] = sign(prefixes[i] + unmarked(message.Raw))
	}
	return prefixes
}

func checkBlocks(blocks []gjson.Result, ids map[string]bool, prefix string) error {
	if len(blocks) == 0 {
		return errors.New("all messages must have non-empty content")
	}
	for i, block := range blocks {
		kind := block.Get("type").Str
		thought := block.Get("thinking")
		switch {
		case kind == "text" && strings.TrimSpace(block.Get("text").Str) == "":
			return errors.New("text content blocks must contain non-whitespace text")
		case kind == "thinking" && (!thought.Exists() || block.Get("signature").Str != sign(prefix+thought.Str)):
			return errors.New("invalid `signature` in `thinking` block")
		case kind == "thinking" && i == len(blocks)-1:
			return errors.New("the final block in an assistant message cannot be `thinking`")
		case kind == "tool_result" && i > 0 && blocks[i-1].Get("type").Str != kind:
			return errors.New("`tool_result` blocks must come first")
		case kind == "tool_use":
			id := block.Get("id").Str
			if !identifier().MatchString(id) || ids[id] || !block.Get("input").IsObject() {
				return errors.New("a `tool_use` needs a unique id that matches '^[a-zA-Z0-9_-]+$', and an input object")
			}
			ids[id] = true
		}
	}
	return nil
}

func checkResponses(request *Request) error {
	body := gjson.ParseBytes(request.Body)
	if strings.HasPrefix(request.Model, "gpt-4") && body.Get("reasoning").IsObject() {
		return errors.New("unsupported parameter: 'reasoning' is not supported with this model")
	}
	if strings.HasPrefix(request.Model, "gpt-4") && body.Get(`tools.#(type=="custom")`).Exists() {
		return errors.New("invalid value: 'custom'")
	}
	items := body.Get("input").Array()
	calls := map[string]string{}
	for i, item := range items {
		kind, id, callID := item.Get("type").Str, item.Get("id").Str, item.Get("call_id").Str
		prefix := map[string]string{"function_call": "fc", "custom_tool_call": "ctc"}[kind]
		if prefix != "" {
			calls[callID] = kind
		}
		switch {
		case id != "" && !strings.HasPrefix(id, prefix):
			return fmt.Errorf("invalid 'input[%d].id': '%s'. Expected an ID that begins with '%s'", i, id, prefix)
		case calls[callID] != "" && !strings.HasPrefix(kind, calls[callID]):
			return fmt.Errorf("no tool call found for %s with call_id %s", kind, callID)
		case len(callID) > 64:
			return fmt.Errorf("invalid 'input[%d].call_id': string too long", i)
		case kind == "reasoning" && item.Get("encrypted_content").Str != sign(item.Get("summary.0.text").Str):
			return fmt.Errorf("the encrypted content for item %d could not be verified", i)
		case kind == "reasoning" && (i+1 == len(items) || items[i+1].Get("role").Str == "user"):
			return fmt.Errorf("item %d of type 'reasoning' was provided without its required following item", i)
		case kind == "function_call_output" && !item.Get("output").Exists():
			return fmt.Errorf("missing required parameter: 'input[%d].output'", i)
		}
	}
	return nil
}

// signsCalls tells whether a model puts a signature on each reply's first call, and wants it back.
func signsCalls(model string) bool { return strings.HasPrefix(model, "gemini-3") }

func checkSignatures(request *Request) error {
	if !signsCalls(request.Model) {
		return nil
	}
	for _, call := range gjson.GetBytes(request.Body, "messages.#.tool_calls.0").Array() {
		signature := call.Get("extra_content.google.thought_signature").Str
		if signature != sign(call.Get("id").Str) && signature != "skip_thought_signature_validator" {
			return errors.New("function call is missing a thought_signature in functionCall parts")
		}
	}
	return nil
}
