package boundary

import (
	"fmt"
	"net"
	"slices"
	"strings"

	"agentls/internal/base/environ"
	"agentls/session/secret"
)

// withoutSecrets drops the variables that are named like secrets, but for those that the settings or the guest keep.
func (v *Visit) withoutSecrets(env environ.Env) (kept environ.Env) {
	keys := v.setup.Settings.KeyVariables()
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case slices.Contains(v.setup.Settings.Sandbox.Env, name), v.guest != nil && v.guest.Keeps != nil && v.guest.Keeps(name):
			kept = append(kept, entry)
		case !secret.Variable(name, value) && !slices.Contains(keys, name):
			kept = append(kept, entry)
		case strings.HasPrefix(name, "GIT_CONFIG_"): // Git does not start while one that it has counted is missing.
			kept = append(kept, name+"=agentls.hidden")
		}
	}
	return kept
}

// quiet has programs leave out the calls home that the person would be asked about.
var quiet = []string{"DO_NOT_TRACK=1", "NEXT_TELEMETRY_DISABLED=1", "npm_config_update_notifier=false", "PIP_DISABLE_PIP_VERSION_CHECK=1"}

// throughProxy points programs at our proxy. Their localhost is the sandbox's own, which they reach directly.
func throughProxy(env environ.Env, proxy net.Addr) environ.Env {
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy"} {
		env = env.With(name, "http://"+proxy.String()).With(strings.ToUpper(name), "http://"+proxy.String())
	}
	const local = "localhost,127.0.0.1,::1,0.0.0.0,.localhost"
	env = env.With("no_proxy", local).With("NO_PROXY", local).With("NODE_USE_ENV_PROXY", "1")
	// These would win over the variables above.
	env = env.Without("npm_config_proxy", "npm_config_https_proxy", "npm_config_noproxy", "PIP_PROXY", "CARGO_HTTP_PROXY")

	host, port, _ := net.SplitHostPort(proxy.String())
	java := fmt.Sprintf(" -Dhttp.proxyHost=%[1]s -Dhttp.proxyPort=%[2]s -Dhttps.proxyHost=%[1]s -Dhttps.proxyPort=%[2]s", host, port)
	env = env.With("GRADLE_OPTS", env.Get("GRADLE_OPTS")+java)
	env = env.With("MAVEN_OPTS", env.Get("MAVEN_OPTS")+java+" -Daether.connector.http.useSystemProperties=true")
	return slices.Concat(quiet, env)
}
