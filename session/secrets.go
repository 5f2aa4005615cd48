package session

import (
	"errors"

	"agentls/session/policy"
	"agentls/session/secret"
	"agentls/session/state"
)

// checkShown tells why the model may not get a file that a client sends. Unless the person has
// named it, that holds for a secret file whose values cannot all be masked.
func checkShown(rules policy.Rules, path string, named bool) error {
	if path == "" {
		return nil
	}
	rules.Mode = state.ModeAsk // Only a deny rule denies then.
	if verdict := rules.Judge(policy.Action{Kind: policy.Read, Target: path}); verdict.Decision == policy.Deny {
		return errors.New(verdict.Reason)
	}
	secrecy := rules.Secrecy(path)
	if named || secrecy == policy.Public || secrecy == policy.SecretFile && secret.Dotenv(path) {
		return nil
	}
	return errors.New("it may hold secrets; to send it anyway, type its path after an @ in a prompt, or free it with an allow rule")
}
