package scripted

import (
	"net/http"
	"net/http/httputil"
	"net/url"
)

// Proxy passes requests on to the server at origin, for a test that puts a gateway before its model.
func Proxy(t T, origin string) http.Handler {
	behind, err := url.Parse(origin)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(behind)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Or else the reply's start may close the request's body under the proxy, which then hangs up.
		if err := http.NewResponseController(w).EnableFullDuplex(); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		proxy.ServeHTTP(w, r)
	})
}
