// Package scripted is a model server on loopback that answers from a script, for
// tests, benchmarks and the demo. It refuses what a real API refuses: a wrong key,
// an unknown model, a tool call without exactly one result.
package scripted

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// Config describes a server.
type Config struct {
	Script Script
	// Key is the one API key that is accepted. When it is empty, none is needed.
	Key string
	// Models are listed at /v1/models, and others are refused. When it is empty,
	// Model is listed and any is accepted.
	Models []string
	// Forget keeps no requests, whose total size is quadratic in a long session.
	Forget bool
	// Ollama, if it is set, gives the server Ollama's own paths and ways.
	Ollama *Ollama
}

// Model is the id that a server lists by default.
const Model = "scripted"

// Server is a running model server.
type Server struct {
	// Origin is http://127.0.0.1:PORT, and URL is Origin with /v1.
	Origin, URL string

	config Config
	http   *http.Server
	served chan struct{}

	mu       sync.Mutex
	count    int
	requests []Request
}

// format is one provider's wire format.
type format interface {
	// serves reports whether requests to this path are in the format.
	serves(path string) bool
	// parse fills in Model, System, Messages, Tools and Stream.
	parse(*Request) error
	// fault returns the body of an HTTP error.
	fault(status int, message string) any
	// begin starts a reply.
	begin(*stream, Request) encoder
}

func formats() []format {
	return []format{chatFormat{}, responsesFormat{}, messagesFormat{}, geminiFormat{}}
}

// Start listens on a free port of the loopback address.
func Start(config Config) (*Server, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, fmt.Errorf("start the scripted model: %w", err)
	}
	origin := "http://" + listener.Addr().String()
	s := &Server{Origin: origin, URL: origin + "/v1", config: config, served: make(chan struct{})}
	s.http = &http.Server{Handler: http.HandlerFunc(s.route), ReadHeaderTimeout: time.Minute}
	go func() {
		defer close(s.served)
		_ = s.http.Serve(listener) // ends with Close
	}()
	return s, nil
}

// T is the part of testing.TB that Serve needs.
type T interface {
	Fatal(...any)
	Cleanup(func())
}

// Serve starts a server that lasts as long as a test.
func Serve(t T, config Config) *Server {
	s, err := Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// Close stops the server and breaks its open streams.
func (s *Server) Close() {
	_ = s.http.Close()
	<-s.served
}

// Requests returns the model requests so far, refused ones too.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) route(w http.ResponseWriter, r *http.Request) {
	all := formats()
	if s.config.Ollama != nil {
		if s.config.Ollama.serve(w, r) {
			return
		}
		all = append(all, ollamaFormat{})
	}
	for _, format := range all {
		if r.Method == http.MethodPost && format.serves(r.URL.Path) {
			s.answer(w, r, format)
			return
		}
	}
	switch {
	case r.URL.Path != "/v1/models":
		http.NotFound(w, r)
	case !s.authorized(r.Header):
		refuse(w, chatFormat{}, wrongKey(r.Header))
	default:
		s.listModels(w)
	}
}

func (s *Server) listModels(w http.ResponseWriter) {
	ids := s.config.Models
	if len(ids) == 0 {
		ids = []string{Model}
	}
	var models []object
	for _, id := range ids {
		models = append(models, object{"id": id, "object": "model", "created": 0, "owned_by": "scripted"})
	}
	writeJSON(w, http.StatusOK, object{"object": "list", "data": models})
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, format format) {
	body := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	if _, err := body.ReadFrom(r.Body); err != nil {
		return
	}
	request := Request{Received: time.Now(), Path: r.URL.Path, Header: r.Header, Body: body.Bytes()}
	invalid := format.parse(&request)
	request.Refusal = cmp.Or(invalid, checkTools(&request), checkHistory(request.Messages))
	if s.config.Ollama != nil {
		request.Refusal = cmp.Or(request.Refusal, s.config.Ollama.admit(&request))
	}
	if (ollamaFormat{}).loads(request) {
		writeJSON(w, http.StatusOK, object{"done": true, "done_reason": "load"})
		return
	}
	s.record(&request)

	reply := s.choose(request)
	maps.Copy(w.Header(), reply.Header)
	if reply.Status != 0 {
		refuse(w, format, reply)
		return
	}
	out := &stream{ctx: r.Context(), w: w}
	out.play(format.begin(out, request), request, reply)
}

func (s *Server) record(request *Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	request.Index = s.count
	s.count++
	if !s.config.Forget {
		s.requests = append(s.requests, *request)
	}
}

func (s *Server) choose(request Request) Reply {
	if !s.authorized(request.Header) {
		return wrongKey(request.Header)
	}
	if (messagesFormat{}).serves(request.Path) && len(request.Body) > maxBody {
		return Fail(http.StatusRequestEntityTooLarge, "Request exceeds the maximum size")
	}
	if request.Refusal != nil {
		return Fail(http.StatusBadRequest, request.Refusal.Error())
	}
	if len(s.config.Models) > 0 && !slices.Contains(s.config.Models, request.Model) {
		message := fmt.Sprintf("The model `%s` does not exist or you do not have access to it.", request.Model)
		return Fail(http.StatusNotFound, message)
	}
	return s.config.Script(request)
}

func (s *Server) authorized(header http.Header) bool {
	return s.config.Key == "" || sentKey(header) == s.config.Key
}

func sentKey(header http.Header) string {
	bearer := strings.TrimPrefix(header.Get("Authorization"), "Bearer ")
	return cmp.Or(header.Get("X-Api-Key"), header.Get("X-Goog-Api-Key"), bearer)
}

// wrongKey quotes the key, as real servers do.
func wrongKey(header http.Header) Reply {
	return Fail(http.StatusUnauthorized, "Incorrect API key provided: "+sentKey(header))
}

func refuse(w http.ResponseWriter, format format, reply Reply) {
	if reply.Raw == "" {
		writeJSON(w, reply.Status, format.fault(reply.Status, reply.Text))
		return
	}
	w.WriteHeader(reply.Status)
	_, _ = w.Write([]byte(reply.Raw))
}

// object is a JSON object in a response.
type object = map[string]any

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the client may have left
}
