package catalogue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"charm.land/catwalk/pkg/catwalk"

	"agentls/internal/base/environ"
	"agentls/internal/base/problem"
	"agentls/internal/base/wholefile"
	"agentls/providers/model"
)

const (
	defaultSource = "https://catwalk.charm.land"
	// maxDownload is many times the list's size.
	maxDownload  = 16 << 20
	downloadTime = time.Minute
)

// download is what Update keeps of catwalk's newest list.
type download struct {
	Day     string             `json:"day"`
	Vendors map[string][]Entry `json:"vendors"`
}

func path(env environ.Env) string { return filepath.Join(env.DataDir(), "catalogue.json") }

// Update downloads catwalk's newest list for every Catalogue to use, and returns how many models it has.
// If it fails, the list before stays in force.
func Update(ctx context.Context, env environ.Env) (models int, err error) {
	source, err := url.Parse(cmp.Or(strings.TrimSpace(env.Get("CATWALK_URL")), defaultSource))
	if err != nil || source.Host == "" {
		return 0, problem.BadSettings.Errorf("CATWALK_URL is not a web address. Start it with https://, or unset it.")
	}
	vendors, err := fetch(ctx, env, source.JoinPath("v2/providers"))
	if err != nil {
		return 0, problem.Failed.Errorf("The catalogue is as it was, since %s gave no new one: %v.", source.Host, err)
	}
	// A clock that is behind must not make the download look older than this binary.
	text, err := json.Marshal(download{Day: max(time.Now().UTC().Format(time.DateOnly), checked), Vendors: vendors})
	if err != nil {
		return 0, err
	}
	if err := os.MkdirAll(env.DataDir(), 0o700); err != nil {
		return 0, err
	}
	for _, entries := range vendors {
		models += len(entries)
	}
	return models, wholefile.Write(path(env), text, 0o600)
}

func fetch(ctx context.Context, env environ.Env, address *url.URL) (map[string][]Entry, error) {
	connections := model.NewConnections()
	defer connections.Close()
	client := connections.Client(env, downloadTime)
	client.Timeout = downloadTime
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // without the address, which may hold a secret
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered HTTP %d", response.StatusCode)
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, maxDownload+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxDownload:
		return nil, fmt.Errorf("its answer is above %d MiB", maxDownload>>20)
	}
	return decode(text)
}

// decode wants the big vendors' prices, so that a list in another format is not taken for an empty one.
func decode(text []byte) (map[string][]Entry, error) {
	var providers []catwalk.Provider
	if json.Unmarshal(text, &providers) != nil {
		return nil, errors.New("its answer is not a list of providers")
	}
	vendors := entriesOf(providers)
	for _, vendor := range []string{"anthropic", "openai"} {
		if !slices.ContainsFunc(vendors[vendor], func(e Entry) bool { return e.Price != nil && e.Window > 0 }) {
			return nil, fmt.Errorf("its list has no model of %s with a price and a context window", vendor)
		}
	}
	return vendors, nil
}

// readDownload returns an empty one for a download that is missing, damaged or older than the binary's own list.
func readDownload(path string) (d download) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &d)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Warn("ignoring the downloaded catalogue", "cause", err)
	}
	if err != nil || d.Day < checked {
		return download{}
	}
	return d
}

// stamp tells one state of a file from the next.
type stamp struct {
	path          string
	size, changed int64
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{path: path}
	}
	return stamp{path, info.Size(), info.ModTime().UnixNano()}
}
