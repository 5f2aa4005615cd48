// Package ollama speaks Ollama's own chat API. Its imitations of other APIs cannot set the context window,
// which is 4,096 tokens on most machines, and drop in silence the messages that do not fit.
package ollama

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"agentls/providers/model"
)

const (
	// minWindow is the smallest window that is taken for someone's choice. A smaller one is raised to goodWindow.
	minWindow  = 16_000
	goodWindow = 32_768

	probeTimeout = 2 * time.Second
)

// Servers remembers which addresses are Ollama's, and the window of each model. The zero value is ready for use.
type Servers struct{ addresses, windows sync.Map }

// finding is what an address has answered to the probe.
type finding struct {
	runs bool
	// denied tells that the probe's key was refused, so the answer may be different for another.
	denied bool
	key    string
}

// Runs reports whether Ollama is at an endpoint. Where it is expected, it need only have Ollama's paths,
// as behind a proxy. Elsewhere it must say its name, since other servers imitate some of those.
func (s *Servers) Runs(ctx context.Context, endpoint model.Endpoint, expected bool) bool {
	key := [...]any{endpoint.BaseURL, expected}
	stored, _ := s.addresses.Load(key)
	if found, known := stored.(finding); known && (!found.denied || found.key == endpoint.Key) {
		return found.runs
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	path := "/"
	if expected {
		path = "/api/ps"
	}
	response, err := endpoint.Client.Do(newRequest(ctx, endpoint, path, nil))
	if err != nil {
		return expected
	}
	defer func() { _ = response.Body.Close() }()
	status := response.StatusCode
	if status >= http.StatusInternalServerError || status == http.StatusTooManyRequests { // A proxy's, for now.
		return expected
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // a part will do
	runs := string(body) == "Ollama is running" || expected && gjson.GetBytes(body, "models").Exists()
	denied := status == http.StatusUnauthorized || status == http.StatusForbidden
	s.addresses.Store(key, finding{runs: runs, denied: denied, key: endpoint.Key})
	return runs
}

// Model is one model at an Ollama server, for one turn.
type Model struct {
	servers *Servers
	target  model.Target
	// chosen is the window from the settings, or 0.
	chosen int64
	// card is read before the first request.
	card *card
	chat model.Model
}

// card is what a server says of a model, with the window that it is run with.
type card struct {
	window               int64
	thinks, sees, remote bool
}

// Open returns the model that target names. A window of 0 is left to the server, unless that is too small.
func (s *Servers) Open(target model.Target, window int64) *Model {
	m := &Model{servers: s, target: target, chosen: window}
	m.chat = model.Adapt(target, func(target model.Target) model.Model {
		return &chat{target: target, prepare: m.prepare}
	})
	return m
}

// Reply implements model.Model.
func (m *Model) Reply(ctx context.Context, request model.Request, show func(model.Delta)) (model.Reply, error) {
	return m.chat.Reply(ctx, request, show)
}

// Window implements model.Sized.
func (m *Model) Window() int64 {
	if m.card != nil {
		return m.card.window
	}
	return cmp.Or(m.chosen, m.lastWindow())
}

func (m *Model) key() string { return m.target.BaseURL + " " + m.target.ID }

func (m *Model) lastWindow() int64 {
	stored, _ := m.servers.windows.Load(m.key())
	window, _ := stored.(int64)
	return window
}

// prepare returns the model's card.
func (m *Model) prepare(ctx context.Context) (card, error) {
	if m.card != nil {
		return *m.card, nil
	}
	shown, err := m.call(ctx, "/api/show", map[string]any{"model": m.target.ID})
	if err != nil {
		return card{}, err
	}
	c := card{
		thinks: shown.Get(`capabilities.#(=="thinking")`).Exists(),
		sees:   shown.Get(`capabilities.#(=="vision")`).Exists(),
	}
	c.remote = shown.Get("remote_host").Exists() || strings.HasSuffix(m.target.ID, "cloud")
	info := shown.Get("model_info").Map()
	trained := info[info["general.architecture"].Str+".context_length"].Int()
	switch {
	case m.chosen > 0:
		c.window = m.chosen
	case c.remote: // Ollama's cloud gives each model its whole window.
		c.window = trained
	default:
		if c.window, err = m.serversWindow(ctx); err != nil {
			return card{}, err
		}
	}
	c.window = min(c.window, cmp.Or(trained, c.window))
	m.servers.windows.Store(m.key(), c.window)
	m.card = &c
	return c, nil
}

// serversWindow returns the window that the server gives the model, or a good one if that is too small.
// Its settings, the model's and the size of the GPU decide that, so only loading the model tells.
func (m *Model) serversWindow(ctx context.Context) (int64, error) {
	window, err := m.loadedWindow(ctx)
	switch {
	case err != nil || window >= minWindow:
		return window, err
	case m.lastWindow() > 0:
		return m.lastWindow(), nil
	case window == 0:
		if _, err = m.call(ctx, "/api/chat", map[string]any{"model": m.target.ID, "shift": false}); err != nil {
			return 0, err
		}
		if window, err = m.loadedWindow(ctx); err != nil || window >= minWindow {
			return window, err
		}
	}
	return goodWindow, nil
}

// loadedWindow returns 0 for a model that is not in memory.
func (m *Model) loadedWindow(ctx context.Context) (int64, error) {
	running, err := m.call(ctx, "/api/ps", nil)
	for _, loaded := range running.Get("models").Array() {
		name := loaded.Get("name").Str
		if strings.EqualFold(name, m.target.ID) || strings.EqualFold(name, m.target.ID+":latest") {
			return loaded.Get("context_length").Int(), nil
		}
	}
	return 0, err
}

// call returns the answer to a request that has only one.
func (m *Model) call(ctx context.Context, path string, parameters map[string]any) (answer gjson.Result, err error) {
	var body []byte
	if parameters != nil {
		if body, err = model.Marshal(parameters); err != nil {
			return answer, err
		}
	}
	for answer, err = range m.target.Lines(newRequest(ctx, m.target.Endpoint, path, body)) {
		break
	}
	if err != nil {
		return answer, explain(m.target, m.target.Unfinished(ctx, err))
	}
	return answer, nil
}

// newRequest returns a POST, or without a body a GET. The endpoint's address has been parsed before.
func newRequest(ctx context.Context, endpoint model.Endpoint, path string, body []byte) *http.Request {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	address := strings.TrimSuffix(endpoint.BaseURL, "/v1") + path
	request, _ := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	if endpoint.Key != "" {
		request.Header.Set("Authorization", "Bearer "+endpoint.Key)
	}
	maps.Copy(request.Header, endpoint.Header)
	return request
}

// explain gives a fault the advice that only holds for Ollama.
func explain(target model.Target, err error) error {
	fault, ok := errors.AsType[*model.Fault](err)
	setting := "context_window for it under [[providers." + target.Provider + ".models]]"
	switch {
	case !ok:
	case strings.Contains(fault.Cause, "requires more system memory"):
		fault.Kind, fault.Advice = model.Permanent, "Set a smaller "+setting+", or pick a smaller model with /model."
	case strings.Contains(fault.Cause, "does not support tools"):
		fault.Advice = "Pick a model that can call tools with /model."
	case fault.Kind == model.TooLong:
		fault.Advice = "Set a larger " + setting + " if it has one. " + fault.Advice
	}
	return err
}
