package proxy

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// through returns a client of a proxy that leads to the handler, whatever the host.
func through(t *testing.T, handler http.HandlerFunc) *http.Client {
	host := httptest.NewServer(handler)
	t.Cleanup(host.Close)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go Serve(listener, func(_ context.Context, name string) (Route, error) {
		if name == "gone.test:80" {
			return Route{}, nil
		}
		return Route{Addresses: []netip.AddrPort{netip.MustParseAddrPort(host.Listener.Addr().String())}}, nil
	})
	via := &url.URL{Scheme: "http", Host: listener.Addr().String()}
	return &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(via)}}
}

func TestAReplyMayBeginBeforeTheUploadEnds(t *testing.T) {
	client := through(t, func(w http.ResponseWriter, r *http.Request) {
		controller := http.NewResponseController(w)
		assert.NoError(t, controller.EnableFullDuplex())
		assert.NoError(t, controller.Flush())
		_, _ = io.Copy(w, r.Body)
	})
	upload, rest := io.Pipe()
	defer time.AfterFunc(10*time.Second, func() { rest.CloseWithError(errors.New("no reply began")) }).Stop()

	reply, err := client.Post("http://echo.test/", "text/plain", io.MultiReader(strings.NewReader("first, "), upload))
	require.NoError(t, err)
	defer func() { _ = reply.Body.Close() }()
	_, err = io.WriteString(rest, "last")
	require.NoError(t, err)
	require.NoError(t, rest.Close())

	echo, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	assert.Equal(t, "first, last", string(echo))
}

func TestAnUploadThatNobodyReadsLeavesTheNextAlone(t *testing.T) {
	client := through(t, func(http.ResponseWriter, *http.Request) {})
	for range 200 {
		reply, err := client.Post("http://gone.test/", "text/plain", strings.NewReader("unread"))
		require.NoError(t, err)
		text, err := io.ReadAll(reply.Body)
		require.NoError(t, errors.Join(err, reply.Body.Close()))
		require.Equal(t, "agentls sandbox: the host has no address\n", string(text))
	}
}
