// Package stored lets a feature keep a value of its own with a session. The core knows nothing of its type.
// It is copied by /fork and deleted with the session. A change is on disk before the slash command that
// made it is acknowledged, and otherwise within 300 ms.
//
//	const pins stored.Key[[]string] = "pins"
//
//	pins.Change(session, func(all *[]string) { *all = append(*all, text) })
//	all := pins.Get(session)
package stored

import (
	"log/slog"
	"maps"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Values are a session's, as JSON by key. The map is never changed in place.
type Values map[string]jsontext.Value

// Session is where values are kept.
type Session interface {
	Stored() Values
	// ChangeStored replaces the values. Two changes never run at once.
	ChangeStored(change func(Values) Values)
}

// Key names a value in every stored session, so neither the name nor T's JSON may change after a release.
// It must differ from the names in session.Record.
type Key[T any] string

// Get returns the value, or T's zero if there is none.
func (k Key[T]) Get(session Session) T { return k.In(session.Stored()) }

// Change changes the value.
func (k Key[T]) Change(session Session, change func(*T)) { session.ChangeStored(k.Changing(change)) }

// Changing returns a change that is yet to be made, for one that must be saved together with others.
func (k Key[T]) Changing(change func(*T)) func(Values) Values {
	return func(old Values) Values {
		value := k.In(old)
		change(&value)
		encoded, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			panic(err) // T has no JSON, which its first test shows.
		}
		values := Values{}
		maps.Copy(values, old)
		values[string(k)] = encoded
		return values
	}
}

// In is Get for values that no open session holds.
func (k Key[T]) In(values Values) (value T) {
	if encoded, found := values[string(k)]; found {
		if err := json.Unmarshal(encoded, &value); err != nil {
			slog.Error("cannot read a stored value", "key", k, "error", err)
		}
	}
	return value
}

// InMemory is a Session for a feature's tests.
type InMemory struct{ values Values }

// Stored implements Session.
func (m *InMemory) Stored() Values { return m.values }

// ChangeStored implements Session.
func (m *InMemory) ChangeStored(change func(Values) Values) { m.values = change(m.values) }
