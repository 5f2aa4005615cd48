package registry

import (
	"errors"
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"

	"agentls/internal/base/environ"
	"agentls/internal/base/lazy"
	"agentls/internal/base/problem"
)

// Anthropic's own programs take a gateway's token and headers from these variables.
const (
	tokenVariable   = "ANTHROPIC_AUTH_TOKEN"
	headersVariable = "ANTHROPIC_CUSTOM_HEADERS"
)

// readGateway takes those variables for the provider "anthropic". They stay with ANTHROPIC_BASE_URL
// when the settings name another server. Of a token and a key, a gateway gets the token and Anthropic the key.
func (p *provider) readGateway(env environ.Env) {
	if meant := env.Get("ANTHROPIC_BASE_URL"); meant != "" && withVersion(meant) != withVersion(p.baseURL) {
		return
	}
	p.envHeaders = env.Get(headersVariable)
	ownKey := p.settings.APIKeyEnv != "" || len(p.settings.APIKeyCommand) > 0 || p.official && p.keySource(env) != ""
	if !ownKey && strings.TrimSpace(env.Get(tokenVariable)) != "" {
		p.keyEnv = tokenVariable
	}
}

// otherPlaceholder matches a variable as other programs write it, such as ${env:KEY} or $KEY.
var otherPlaceholder = lazy.Regexp(`\$\{\w*([^\w:}]|:[^-]|$)|[\s:]\$[A-Z_][A-Z0-9_]*\s*$`)

// header returns the headers of the environment and then of the settings, and the values that variables put into them.
// Its errors quote no value.
func (p provider) header(env environ.Env) (header http.Header, secrets []string, err error) {
	header = http.Header{}
	for line := range strings.Lines(p.envHeaders) {
		if strings.TrimSpace(line) != "" && setHeader(header, line) != nil {
			return nil, nil, problem.BadSettings.Errorf(
				`%s has a line that is not a header. Write one "Name: value" to a line.`, headersVariable)
		}
	}
	for _, written := range p.settings.Headers {
		line, err := env.Expand(written)
		switch {
		case otherPlaceholder().MatchString(written):
			err = errors.New("write a variable as ${NAME}")
		case err == nil:
			err = setHeader(header, line)
		}
		if err != nil {
			name, _, _ := strings.Cut(written, ":")
			return nil, nil, problem.BadSettings.Errorf("The header %q of providers.%s: %v.", name, p.name, err)
		}
		for _, name := range environ.Placeholders(written) {
			secrets = append(secrets, strings.TrimSpace(env.Get(name)))
		}
	}
	return header, secrets, nil
}

func setHeader(header http.Header, line string) error {
	name, value, found := strings.Cut(line, ":")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
		return errors.New("it holds a line break or another character that no header has; copy it again")
	}
	header.Set(name, value)
	return nil
}
