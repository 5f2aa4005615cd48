package registry

import (
	"context"
	"errors"

	"agentls/providers/model"
)

// renewing is a model whose key comes from a command. A cloud's key lasts an hour at most, and its
// command may print one that is nearly spent, so the command runs again whenever the key is refused.
type renewing struct {
	model.Sized
	target  model.Target
	connect func(model.Target) model.Sized
	newKey  func(context.Context) (string, error)
}

func (r *renewing) Reply(ctx context.Context, request model.Request, show func(model.Delta)) (model.Reply, error) {
	reply, err := r.Sized.Reply(ctx, request, show)
	if !denied(err) {
		return reply, err
	}
	key, keyErr := r.newKey(ctx)
	if keyErr != nil {
		return reply, keyErr
	}
	if key != r.target.Key {
		r.target.Key = key
		r.Sized = r.connect(r.target)
		reply, err = r.Sized.Reply(ctx, request, show)
	}
	if fault, ok := errors.AsType[*model.Fault](err); ok && fault.Denied && fault.Limit == nil {
		fault.Advice = "Check that providers." + r.target.Provider + ".api_key_command prints a key that may use " +
			"this model, and try again with /retry."
	}
	return reply, err
}

func denied(err error) bool {
	fault, ok := errors.AsType[*model.Fault](err)
	return ok && fault.Denied
}
