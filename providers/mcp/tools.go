package mcp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"agentls/internal/base/cut"
	"agentls/internal/base/rule"
	"agentls/providers/native/tools"
	"agentls/session"
	"agentls/session/label"
	"agentls/session/policy"
	"agentls/session/state"
)

const (
	// These are in bytes.
	maxDescription = 4000
	maxTitle       = 200
	maxAsked       = 8000
)

// tools returns the server's tools, except those that a rule denies, which would only take room in the context.
func (s status) tools(rules policy.Rules, taken map[string]bool) (all []tools.Tool) {
	add := func(own, description string, schema []byte, run func(context.Context, tools.Call) (tools.Result, error)) {
		name := toolName(s.name, own, taken)
		if !rules.Denies(policy.Action{Kind: policy.Tool, Target: name}) {
			description = shorten(description, maxDescription)
			tool := tools.Tool{Name: name, Description: description, Schema: schema, Run: run, Server: s.name}
			all = append(all, gated(tool))
		}
	}
	for _, tool := range s.offer.tools {
		run := func(ctx context.Context, call tools.Call) (tools.Result, error) {
			defer s.doubtOffer()
			if tool.Annotations == nil || !tool.Annotations.ReadOnlyHint {
				defer call.Turn.Edits.Checkpoint()()
			}
			return s.call(ctx, tool.Name, tool.renamed.restore(call.Arguments))
		}
		add(tool.Name, cmp.Or(tool.Description, tool.Title), tool.schema, run)
	}
	if s.offer.resources {
		add("resources", "Read a resource of the MCP server "+s.name+", or list them if no uri is given.",
			[]byte(`{"type":"object","properties":{"uri":{"type":"string"}}}`), s.resources)
	}
	return all
}

// toolName returns a name that providers take, and that is not yet taken.
func toolName(server, tool string, taken map[string]bool) string {
	whole := "mcp__" + server + "__" + tool
	name := strings.Map(func(r rune) rune {
		if r == '-' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, whole)
	return unique(name, whole, taken)
}

// unique returns name, or one like it that is short enough and not yet taken. It stands for whole.
func unique(name, whole string, taken map[string]bool) string {
	for len(name) > rule.MaxToolName || taken[name] {
		digest := sha256.Sum256([]byte(name + whole))
		name = fmt.Sprintf("%s_%x", name[:min(len(name), rule.KeptOfToolName)], digest[:3])
	}
	taken[name] = true
	return name
}

// gated makes a tool's calls pass the rules. A server's own claim, such as that a tool only reads, grants nothing.
func gated(tool tools.Tool) tools.Tool {
	run := tool.Run
	tool.Title = func(call tools.Call) string { return shorten(label.Arguments(call.Arguments), maxTitle) }
	tool.Run = func(ctx context.Context, call tools.Call) (tools.Result, error) {
		consent, err := call.Authorize(ctx, session.Request{
			Title:   "Use " + label.Of(state.Tool{Name: tool.Name}) + " " + shorten(call.Arguments, maxAsked),
			Actions: []policy.Action{{Kind: policy.Tool, Target: tool.Name}},
		})
		if err != nil {
			return tools.Result{}, err
		}
		result, err := run(forTurn(ctx, call.Turn), call)
		if consent.Note != "" {
			result.Note = "The user says: " + consent.Note
		}
		return result, err
	}
	return tool
}

func (s *server) call(ctx context.Context, tool, arguments string) (tools.Result, error) {
	answer, err := request(ctx, s, func(ctx context.Context, peer *sdk.ClientSession) (*sdk.CallToolResult, error) {
		return peer.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	})
	if err != nil {
		return tools.Result{}, err
	}
	var out contents
	for _, content := range answer.Content {
		out.add(content)
	}
	out.addStructured(answer.StructuredContent)
	return tools.Result{Text: out.text(), Images: out.images, Failed: answer.IsError}, nil
}

func (s *server) resources(ctx context.Context, call tools.Call) (tools.Result, error) {
	var args struct{ URI string }
	if err := json.Unmarshal([]byte(call.Arguments), &args); err != nil {
		return tools.Result{}, err
	}
	out, err := request(ctx, s, func(ctx context.Context, peer *sdk.ClientSession) (out contents, _ error) {
		if args.URI == "" {
			return listResources(ctx, peer)
		}
		answer, err := peer.ReadResource(ctx, &sdk.ReadResourceParams{URI: args.URI})
		if err != nil {
			return out, err
		}
		for _, resource := range answer.Contents {
			out.add(&sdk.EmbeddedResource{Resource: resource})
		}
		return out, nil
	})
	return tools.Result{Text: out.text(), Images: out.images}, err
}

func listResources(ctx context.Context, peer *sdk.ClientSession) (out contents, _ error) {
	resources, err := collect(peer.Resources(ctx, nil))
	for _, resource := range resources {
		out.texts = append(out.texts, resource.URI+"  "+cmp.Or(resource.Description, resource.Name))
	}
	templates, _ := collect(peer.ResourceTemplates(ctx, nil)) // Many have no such method.
	for _, template := range templates {
		out.texts = append(out.texts, template.URITemplate+"  "+cmp.Or(template.Description, template.Name))
	}
	return out, err
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return fmt.Sprintf("%s… (%d more bytes)", cut.Head(text, limit), len(text)-limit)
}
