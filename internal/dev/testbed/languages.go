package testbed

import "os"

// UseLanguageServers has the daemon find the real language servers, and run them in the sandbox.
func (b *Bed) UseLanguageServers() {
	b.t.Helper()
	NeedSandbox(b.t)
	b.Setenv("PATH", LanguageServers(b.t)+string(os.PathListSeparator)+b.Env.Get("PATH"))
	b.Setenv("AGENTLS_DETECT_LANGUAGE_SERVERS", "true")
	b.Setenv("AGENTLS_SANDBOX_ENABLED", "true")
}
