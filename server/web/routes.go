package web

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
)

// maxHeaders leaves room for the cookies that other programs on this host have set.
const maxHeaders = 64 << 10

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
	"font-src 'self' data:; connect-src 'self'; manifest-src 'self'; worker-src 'self'; base-uri 'none'; " +
	"form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types agentls worker"

func (s *site) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /pair", s.fromOwnOrigin(s.pair))
	mux.HandleFunc("GET /socket", s.fromOwnOrigin(s.socket))
	mux.HandleFunc("GET /", s.serveFile)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		switch host, port := splitHost(r.Host); {
		case host == "localhost" && s.plan.public == "":
			// No credential may be kept with that name. The browser takes the fragment along.
			http.Redirect(w, r, originOf(s.plan.scheme(), s.ownLoopback(), port)+"/", http.StatusTemporaryRedirect)
		case host == "localhost" || isLoopback(host) || s.isPublicHost(host):
			mux.ServeHTTP(w, r)
		default: // A person reads this, in place of the page.
			header.Set("Connection", "close")
			http.Error(w, "The page does not answer to this name. "+
				"If it is yours, set web.url to it and run `agentls web` again.", http.StatusForbidden)
		}
	})
}

func splitHost(hostAndPort string) (host, port string) {
	u := url.URL{Host: strings.ToLower(hostAndPort)}
	return u.Hostname(), u.Port()
}

// ownLoopback returns the loopback address on which the page listens.
func (s *site) ownLoopback() string {
	if ip := s.plan.address.Addr(); ip.IsLoopback() {
		return ip.String()
	}
	return loopback
}

// isPublicHost leaves the port out, since proxies differ on it and a rebinding name is told by the name alone.
func (s *site) isPublicHost(host string) bool {
	_, ours, _ := strings.Cut(s.origin, "://")
	ours, _ = splitHost(ours)
	return host == ours
}

// fromOwnOrigin lets through only what the page itself sends. Through `ssh -L` its origin has a port that is not
// ours, but then so has Host, which a page cannot choose apart from where it connects.
func (s *site) fromOwnOrigin(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		host, port := splitHost(r.Host)
		origin := r.Header.Get("Origin")
		if origin == s.origin || isLoopback(host) && origin == originOf(s.plan.scheme(), host, port) {
			next(w, r)
		} else {
			refuse(w, http.StatusForbidden,
				"Only the page itself may ask this. Open it at the address that `agentls web` prints.")
		}
	}
}

// refuse also ends the connection, so that each try needs a place in the lobby.
func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Connection", "close")
	answer(w, status, map[string]string{"message": message})
}

func answer(w http.ResponseWriter, status int, body map[string]string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // A browser that has left needs no answer.
}
