package model

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"agentls/session/quota"
)

// Fault is a failed request, in one line for a person.
type Fault struct {
	Kind FaultKind
	// Cause says what happened, and Advice what to do about it.
	Cause, Advice string
	// RetryAfter is the wait that the server asked for, if it did.
	RetryAfter *time.Duration
	// Denied tells that the key was refused, so that another might do.
	Denied bool
	// Limit is set if a rate, usage or credit limit refused the request.
	Limit *quota.Error

	// said is the whole of the server's error, which may hold a secret.
	said string
	// silent tells that the server was given up on for sending nothing.
	silent bool
}

func (f *Fault) Error() string { return f.Cause + ". " + f.Advice }

// Unwrap returns the limit, if there is one.
func (f *Fault) Unwrap() error {
	if f.Limit == nil {
		return nil
	}
	return f.Limit
}

// FaultKind tells what can be done about a fault.
type FaultKind int

// The kinds of fault.
const (
	// Permanent needs a person.
	Permanent FaultKind = iota
	// Transient may pass with time.
	Transient
	// Unreachable is a server that takes no connection.
	Unreachable
	// TooLong is a conversation that exceeds the model's context window.
	TooLong
	// Rejected is a request that the provider finds something else wrong with.
	Rejected
)

const (
	adviceLater = "Try again later with /retry, or pick another model with /model."
	maxQuote    = 400
)

// badKey does not quote the server, which may repeat a part of the key.
func (e Endpoint) badKey() *Fault {
	fault := &Fault{
		Denied: true,
		Cause:  e.Provider + " rejected the API key",
		Advice: "Set " + e.KeyEnv + " to a valid key and start agentls again.",
	}
	if e.Key == "" {
		fault.Cause = e.Provider + " needs an API key"
	}
	if e.KeyEnv == "" {
		fault.Advice = fmt.Sprintf(
			"Run `agentls auth login %s`, or set providers.%[1]s.api_key_env or api_key_command.", e.Provider)
	}
	return fault
}

// notAnAPI explains an answer that no model server would give.
func (e Endpoint) notAnAPI(answer string) *Fault {
	return &Fault{
		Cause:  fmt.Sprintf("%s does not answer like a model API (%s)", e.address(), e.quote(answer)),
		Advice: "Check the base URL of " + e.Provider + ", which usually ends in /v1.",
	}
}

// Broken explains a connection that could not be made, or did not last.
func (e Endpoint) Broken(err error) *Fault {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	unreachable := func(kind FaultKind, route string, reason error, advice string) *Fault {
		cause := fmt.Sprintf("Cannot reach %s at %s%s (%s)", e.Provider, e.address(), route, e.quote(reason.Error()))
		return &Fault{Kind: kind, Cause: cause, Advice: advice}
	}
	op, _ := errors.AsType[*net.OpError](err)
	untrusted, _ := errors.AsType[*untrustedError](err)
	_, invalid := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case untrusted != nil:
		return unreachable(Permanent, "", untrusted.cause, untrusted.advice+".")
	case op != nil && op.Op == "proxyconnect":
		return unreachable(Unreachable, " through the proxy", op.Err, "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY.")
	case op != nil && op.Op == "dial":
		advice := "Check that the server is running, the address is right and the network is up."
		return unreachable(Unreachable, "", op.Err, advice)
	case invalid || notTLS || errors.Is(err, http.ErrSchemeMismatch):
		return unreachable(Permanent, "", err, "Check the address and the server's certificate.")
	default:
		cause := fmt.Sprintf("Lost the connection to %s (%s)", e.Provider, e.quote(err.Error()))
		return &Fault{Kind: Transient, Cause: cause, Advice: adviceLater, silent: errors.Is(err, errSilent)}
	}
}

// address returns the base URL without the parts that may hold a secret.
func (e Endpoint) address() string {
	u, err := url.Parse(e.BaseURL)
	if err != nil {
		return e.Provider
	}
	return u.Scheme + "://" + u.Host + u.Path
}

// quote makes a server's words one short line that holds no secret of ours.
func (e Endpoint) quote(text string) string {
	secrets := append([]string{e.Key}, e.Secrets...)
	for _, values := range e.Header {
		secrets = append(secrets, values...)
	}
	for _, secret := range secrets {
		// Shorter ones are placeholders such as "x", and would blot out ordinary words.
		if len(secret) >= 8 {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	line := []rune(strings.TrimSuffix(strings.Join(strings.Fields(text), " "), "."))
	if len(line) > maxQuote {
		return string(line[:maxQuote]) + "…"
	}
	return string(line)
}
