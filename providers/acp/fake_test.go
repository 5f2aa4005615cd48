package acp

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"
)

type object = map[string]any

// fake is an agent, in a process of this test binary, that does what its prompts
// say. It writes JSON by hand, so that it shares no mistake with the SDK.
type fake struct {
	fault string
	life  string // It differs between processes, whose ids in a sandbox do not.
	out   *json.Encoder

	mu      sync.Mutex
	asked   int
	waiting map[string]chan frame // For answers by id, and for cancels by session.
	servers map[string]json.RawMessage
	options map[string]string
	kept    []string // The user's texts, which a load replays.
}

type frame struct {
	ID            json.RawMessage
	Method        string
	Result, Error json.RawMessage
	Params        struct {
		SessionID, ConfigID, Value string
		MCPServers                 []json.RawMessage
		Prompt                     []struct{ Text, MimeType string }
	}
}

func runFake(fault string) {
	f := &fake{
		fault: fault, life: rand.Text(), out: json.NewEncoder(os.Stdout), waiting: map[string]chan frame{},
		servers: map[string]json.RawMessage{}, options: map[string]string{"model": "small", "mode": "careful"},
	}
	fmt.Println("a banner that is not JSON")
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		var in frame
		_ = json.Unmarshal(lines.Bytes(), &in)
		switch in.Method {
		case "", "session/cancel":
			f.inbox(cmp.Or(string(in.ID), in.Params.SessionID)) <- in
		case "session/prompt":
			f.keep(in)
			go f.prompt(in)
		case methodSteer:
			f.steer(in)
		default:
			f.answer(in)
		}
	}
}

func (f *fake) inbox(key string) chan frame {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.waiting[key] == nil {
		f.waiting[key] = make(chan frame, 1)
	}
	return f.waiting[key]
}

func (f *fake) send(message object) {
	f.mu.Lock()
	defer f.mu.Unlock()
	message["jsonrpc"] = "2.0"
	_ = f.out.Encode(message)
}

func (f *fake) update(id string, update any) {
	f.send(object{"method": "session/update", "params": object{"sessionId": id, "update": update}})
}

func (f *fake) chunk(id, kind, text string) {
	f.update(id, object{"sessionUpdate": kind + "_chunk", "content": object{"type": "text", "text": text}})
}

func (f *fake) offer(id string) object {
	option := func(name string, values ...string) object {
		var options []object
		for _, v := range values {
			options = append(options, object{"value": v, "name": v})
		}
		return object{"type": "select", "id": name, "name": name, "category": name, "currentValue": f.options[name], "options": options}
	}
	return object{"sessionId": id, "configOptions": []object{option("model", "small", "large"), option("mode", "careful", "bold")}}
}

func (f *fake) answer(in frame) {
	id, result := in.Params.SessionID, object{}
	switch {
	case f.fault == "hang "+in.Method:
		fmt.Fprintln(os.Stderr, "waiting for a browser")
		return
	case f.fault == "signIn" && in.Method == "session/new":
		f.send(object{"id": in.ID, "error": object{"code": -32000, "message": "Authentication required"}})
		return
	case id == "gone", in.Params.Value == "lareg":
		f.send(object{"id": in.ID, "error": object{"code": -32002, "message": "no such thing"}})
		return
	}
	switch in.Method {
	case "initialize":
		result = object{"protocolVersion": 1, "agentCapabilities": object{
			"loadSession": f.fault != "forgetful", "mcpCapabilities": object{"http": true},
			"promptCapabilities": object{"image": true}, "sessionCapabilities": object{"list": object{}},
		}, "_meta": object{"steering": object{"supported": strings.HasPrefix(f.fault, "steer ")}}}
	case "session/new":
		id = f.life + "-" + string(in.ID)
		commands := []object{{"name": "review", "description": "Review"}}
		if f.fault == "own-context" {
			commands = append(commands, object{"name": "context", "description": "Show the context"})
		}
		f.update(id, object{"sessionUpdate": "available_commands_update", "availableCommands": commands})
		result = f.offer(id)
	case "session/load":
		f.chunk(id, "user_message", "an old prompt")
		for range 3000 {
			f.chunk(id, "agent_message", "old ")
		}
		for _, text := range f.kept {
			f.chunk(id, "user_message", text)
		}
		result = f.offer(id)
	case "session/list":
		result = object{"sessions": []object{{"sessionId": "earlier", "cwd": "/", "title": "An earlier talk"}, {"sessionId": "empty", "cwd": "/"}}}
	case "session/set_config_option":
		f.options[in.Params.ConfigID] = in.Params.Value
		result = f.offer(id)
	}
	for _, server := range in.Params.MCPServers {
		f.servers[id] = server
	}
	if in.ID != nil {
		f.send(object{"id": in.ID, "result": result})
	}
}

func (f *fake) keep(in frame) {
	for _, block := range in.Params.Prompt {
		f.kept = append(f.kept, block.Text)
	}
}

// steer answers with the outcome that the fault names, and then lets a "wait" end.
// "dropped" is accepted and lost, and "unanswered" is accepted and kept.
func (f *fake) steer(in frame) {
	outcome := strings.TrimPrefix(f.fault, "steer ")
	if outcome == "unanswered" || outcome == "startedNewTurn" {
		f.keep(in)
	}
	switch outcome {
	case "error":
		f.send(object{"id": in.ID, "error": object{"code": -32600, "message": "not now"}})
	case "dropped", "unanswered":
		f.send(object{"id": in.ID, "result": object{"outcome": "injected"}})
	default:
		f.send(object{"id": in.ID, "result": object{"outcome": outcome}})
	}
	f.inbox(in.Params.SessionID) <- in
}

// prompt obeys each line of the prompt's last text.
func (f *fake) prompt(in frame) {
	id, script, heard, terminal, answer := in.Params.SessionID, "", "", "", ""
	for _, block := range in.Params.Prompt {
		script, heard = cmp.Or(block.Text, script), heard+block.Text+block.MimeType
	}
	say := func(a ...any) { f.chunk(id, "agent_message", fmt.Sprintln(a...)) }
	for line := range strings.Lines(script) {
		switch verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
		case "pid":
			say(os.Getpid())
		case "id":
			say(id)
		case "env":
			say(rest + "=" + os.Getenv(rest))
		case "life":
			say(f.life)
		case "sh":
			output, _ := exec.Command("sh", "-c", rest).CombinedOutput()
			f.update(id, object{
				"sessionUpdate": "tool_call", "toolCallId": rand.Text(), "title": rest, "kind": "execute", "status": "completed",
				"rawInput": object{"command": rest}, "rawOutput": string(output),
			})
		case "keep": // What it says may be masked on the way.
			_ = os.WriteFile(rest, []byte(answer), 0o600)
		case "serve", "serve-briefly":
			listener, err := net.Listen("tcp", rest)
			if err != nil {
				say(err)
				break
			}
			go func() { _ = http.Serve(listener, http.NotFoundHandler()) }()
			if verb == "serve-briefly" {
				time.Sleep(300 * time.Millisecond) // Long enough to be forwarded.
				_ = listener.Close()
			}
		case "overwrite":
			say(os.WriteFile(rest, []byte("new"), 0o600))
		case "options":
			say(f.options["model"], f.options["mode"])
		case "server":
			say(string(f.servers[id]))
		case "update":
			f.update(id, json.RawMessage(rest))
		case "in":
			child, update, _ := strings.Cut(rest, " ")
			f.update(child, json.RawMessage(update))
		case "refuse":
			f.send(object{"id": in.ID, "error": json.RawMessage(rest)})
			return
		case "burst":
			count, _ := strconv.Atoi(rest)
			for range count {
				f.chunk(id, "agent_message", "x")
			}
		case "huge":
			f.chunk(id, "agent_message", strings.Repeat("x", 11<<20))
			say(f.call(id, "fs/write_text_file", `{"path":"huge","content":"`+strings.Repeat("x", 11<<20)+`"}`))
		case "call":
			method, params, _ := strings.Cut(rest, " ")
			answer = f.call(id, method, strings.ReplaceAll(params, "TERMINAL", terminal))
			if created, ok := field[string](json.RawMessage(answer), "terminalId"); ok {
				terminal = created
			} else {
				say(answer)
			}
		case "tool":
			name, arguments, _ := strings.Cut(rest, " ")
			say(f.useTool(id, name, arguments))
		case "stamps":
			for range stamps {
				time.Sleep(stampPause)
				say(time.Now().UnixNano())
			}
		case "wait":
			say("waiting")
			<-f.inbox(id)
		case "deaf":
			say("waiting")
			time.Sleep(time.Hour)
		case "setsid":
			said, _ := exec.Command("sh", "-c", `setsid sh -c 'echo $$; exec sleep 600 >&-' 2>&- &`).Output()
			say(strings.TrimSpace(string(said)))
		case "crash":
			child := exec.Command("sleep", "600")
			child.Stdout = os.Stdout
			_ = child.Start()
			say(child.Process.Pid)
			fmt.Fprintln(os.Stderr, "panic: bad key", os.Getenv("FAKE_API_KEY"))
			os.Exit(3)
		default:
			say("heard:", heard)
		}
	}
	f.send(object{"id": in.ID, "result": object{"stopReason": "end_turn", "usage": object{"inputTokens": 7, "cachedReadTokens": 3, "outputTokens": 2, "totalTokens": 12}}})
}

func (f *fake) call(sessionID, method, raw string) string {
	params := object{"sessionId": sessionID}
	if err := json.Unmarshal([]byte(raw), &params); err != nil {
		return err.Error()
	}
	f.mu.Lock()
	id := f.asked
	f.asked++
	f.mu.Unlock()
	f.send(object{"id": id, "method": method, "params": params})
	answer := <-f.inbox(strconv.Itoa(id))
	return string(answer.Result) + string(answer.Error)
}

// useTool calls a tool of the session's MCP server.
func (f *fake) useTool(sessionID, name, arguments string) string {
	var server sdk.McpServerHttpInline
	_ = json.Unmarshal(f.servers[sessionID], &server)
	return post(server.Url, server.Headers[0].Value, name, arguments, func(*http.Request) {})
}

// post returns the status and the body of the answer to a call of a tool.
func post(url, token, tool, arguments string, change func(*http.Request)) string {
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, arguments)
	request, err := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return err.Error()
	}
	request.Header = http.Header{"Authorization": {token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	request.Close = true
	change(request)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body) // The test sees what is missing.
	return fmt.Sprint(response.StatusCode, " ", string(answer))
}
