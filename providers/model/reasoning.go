package model

import (
	"hash/crc32"
	"maps"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"agentls/session/history"
)

// boundTo is the field of a history.Reasoning's data that holds the digest of all that was sent before it.
const boundTo = "bound_to"

// bind notes with some reasoning the digest of the request that it answered.
func bind(reasoning *history.Reasoning, prefix uint32) *history.Reasoning {
	if reasoning == nil {
		return nil
	}
	data, _ := sjson.Set(reasoning.Data, boundTo, prefix) // only a bad path fails
	return &history.Reasoning{Provider: reasoning.Provider, Data: data}
}

// soundReasoning returns a request's messages without the reasoning that the server would refuse: what it has
// refused before, and what is bound to a start that has since changed. It also returns the digest to bind the reply to.
func (l *lessons) soundReasoning(request Request) (messages []history.Message, prefix uint32) {
	binds := l.quirks.Has(BindsReasoning)
	if !binds && len(l.spoilt) == 0 {
		return request.Messages, 0
	}
	messages = slices.Clone(request.Messages)
	prefix = digest(digestTools(request.Tools), request.System)
	for i := range messages {
		m := &messages[i]
		if m.Reasoning != nil {
			bound := gjson.Get(m.Reasoning.Data, boundTo)
			if l.spoilt[digest(0, m.Reasoning.Data)] || binds && bound.Exists() && bound.Uint() != uint64(prefix) {
				m.ID, m.Reasoning = -m.ID, nil // Another id keeps its old encoding from being reused.
			}
		}
		prefix = digestMessage(prefix, m)
	}
	return messages, prefix
}

// learnReasoning gives up the reasoning so far if that was refused, as when it was signed for another account.
func (l *lessons) learnReasoning(fault *Fault, messages []history.Message) bool {
	if fault.Kind != Rejected || !matches("signature|encrypted|thinking`? block|type 'reasoning'", fault.said) {
		return false
	}
	spoilt := map[uint32]bool{}
	maps.Copy(spoilt, l.spoilt)
	for _, m := range messages {
		if m.Reasoning != nil {
			spoilt[digest(0, m.Reasoning.Data)] = true
		}
	}
	learnt := len(spoilt) > len(l.spoilt)
	l.spoilt = spoilt
	return learnt
}

func digestMessage(sum uint32, m *history.Message) uint32 {
	sum = digest(sum, string(m.Role), m.Text)
	for _, image := range m.Images {
		sum = digest(sum, image.Data)
	}
	for _, call := range m.Calls {
		sum = digest(sum, call.Name, call.Arguments)
	}
	if m.Reasoning != nil {
		sum = digest(sum, m.Reasoning.Data)
	}
	return sum
}

// digest extends a checksum. A collision costs one refused request, or some reasoning.
func digest(sum uint32, texts ...string) uint32 {
	for _, text := range texts {
		sum = crc32.Update(sum, crc32.IEEETable, []byte(text))
	}
	return sum
}
