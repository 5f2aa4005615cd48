package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/net/idna"

	"agentls/providers/model"
	"agentls/session"
	"agentls/session/pdf"
	"agentls/session/picture"
	"agentls/session/policy"
	"agentls/session/state"
)

const (
	maxRedirects = 10
	maxDownload  = 5 << 20
	// fetchTimeout is for one request. The time that an approval takes does not count.
	fetchTimeout = time.Minute
)

func fetchTool() Tool {
	return define[fetchArgs](Tool{
		Name: "fetch", Kind: state.ToolOther,
		Description: "Get a web page as text, or a text file, PDF or image.",
		Schema: []byte(`{"type":"object","required":["url"],"properties":{
			"url":{"type":"string"},
			"offset":{"type":"integer","description":"Bytes of the text to skip."}}}`),
	})
}

type fetchArgs struct {
	URL    string
	Offset int
}

func (a fetchArgs) title(Call) string { return a.URL }

func (a fetchArgs) run(ctx context.Context, c Call) (Result, error) {
	address, err := url.Parse(strings.TrimSpace(a.URL))
	if err != nil {
		return Result{}, err
	}
	connections := model.NewConnections()
	defer connections.Close()
	client := connections.Client(c.Turn.Env, fetchTimeout)
	client.Timeout = fetchTimeout
	var allowed, note string
	for range maxRedirects + 1 {
		host, err := hostOf(address)
		if err != nil {
			return Result{}, err
		}
		if err := c.heedRules(ctx, connection(address, host)); err != nil {
			return Result{}, err
		}
		if host != allowed {
			consent, err := c.Authorize(ctx, fetchRequest(address, host, allowed))
			if err != nil {
				return Result{}, err
			}
			allowed = host
			note = paragraphs(note, userNote(consent))
		}
		got, err := download(ctx, client, address)
		switch {
		case err != nil:
			return Result{}, err
		case got.movedTo == nil:
			return a.result(ctx, c, got, note)
		}
		address = got.movedTo
	}
	return Result{}, fmt.Errorf("there were more than %d redirects", maxRedirects)
}

// hostOf returns the one spelling of an address's host that rules are matched against.
func hostOf(address *url.URL) (string, error) {
	if address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return "", fmt.Errorf("%q is not an http or https address", address.Redacted())
	}
	host := address.Hostname()
	if ascii, err := idna.Lookup.ToASCII(host); err == nil { // As net/http does before it dials.
		host = ascii
	}
	return strings.TrimRight(strings.ToLower(host), "."), nil
}

// connection is a request as net rules see it.
func connection(address *url.URL, host string) policy.Action {
	port := cmp.Or(address.Port(), map[string]string{"http": "80", "https": "443"}[address.Scheme])
	return policy.Action{Kind: policy.Net, Target: net.JoinHostPort(host, port)}
}

func fetchRequest(address *url.URL, host, from string) session.Request {
	title := "Fetch from " + host
	if from != "" {
		title = fmt.Sprintf("Follow a redirect from %s to %s", from, host)
	}
	action := policy.Action{Kind: policy.Tool, Target: "fetch:" + host}
	return session.Request{Title: title + ": " + address.String(), Actions: []policy.Action{action}}
}

// page is the answer to one request.
type page struct {
	address, movedTo *url.URL
	status           int
	contentType      string
	body             []byte
}

func download(ctx context.Context, client *http.Client, address *url.URL) (page, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return page{}, err
	}
	request.Header.Set("User-Agent", "agentls")
	request.Header.Set("Accept", "text/markdown, text/html;q=0.9, */*;q=0.8")
	response, err := client.Do(request)
	if err != nil {
		return page{}, err
	}
	defer response.Body.Close()
	got := page{address: address, status: response.StatusCode, contentType: response.Header.Get("Content-Type")}
	if target, err := response.Location(); err == nil && got.status/100 == 3 {
		return page{movedTo: target}, nil
	}
	got.body, err = io.ReadAll(io.LimitReader(response.Body, maxDownload+1))
	if len(got.body) > maxDownload {
		return page{}, fmt.Errorf("the answer is over %d MiB; download it with shell", maxDownload>>20)
	}
	return got, err
}

func (c Call) textOf(ctx context.Context, got page) (string, error) {
	if pdf.Is("", got.body) {
		return c.pdfReader().Content(ctx, got.body)
	}
	return pageText(got)
}

func (a fetchArgs) result(ctx context.Context, c Call, got page, note string) (Result, error) {
	result := Result{summary: humanize.Bytes(uint64(len(got.body))), Note: note}
	if picture.Is(got.body) {
		return withImage(result, got.body)
	}
	text, err := c.textOf(ctx, got)
	switch {
	case err != nil:
		return Result{}, err
	case a.Offset < 0 || a.Offset > len(text):
		return Result{}, errors.New("the offset lies outside the text")
	case got.status >= http.StatusBadRequest:
		result.Failed = true
		result.summary = fmt.Sprintf("HTTP %d %s", got.status, http.StatusText(got.status))
		result.Note = paragraphs(result.summary, result.Note)
	}
	result.Text = text[a.Offset:]
	if len(result.Text) > maxOutput {
		end := cmp.Or(strings.LastIndexAny(result.Text[:maxOutput], " \n")+1, maxOutput)
		result.Text = result.Text[:end]
		more := fmt.Sprintf("The text has %d bytes. Go on with offset %d.", len(text), a.Offset+end)
		result.Note = paragraphs(more, result.Note)
	}
	return result, nil
}
