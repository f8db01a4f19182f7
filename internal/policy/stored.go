package policy

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/safetext"
	"github.com/toolbelt/toolbelt/internal/store"
)

// A storedResult is an outcome in a store. Its JSON is part of the record format.
type storedResult struct {
	Status    answer.Status  `json:"status"`
	Text      string         `json:"text,omitempty"`
	Media     []answer.Media `json:"media,omitempty"`
	Truncated bool           `json:"truncated,omitempty"`
	Final     bool           `json:"final,omitempty"`
	Reference string         `json:"reference,omitempty"` // only of a job, whose caller has not seen it
	Unshown   bool           `json:"unshown,omitempty"`   // the tool succeeded, and its value had no text
	Apart     bool           `json:"apart,omitempty"`     // the rest is in a record of its own

	Type string `json:"type,omitempty"` // of the value in Go, if its JSON holds all of it

	// The value's JSON is in the clear only if the model read just that. Otherwise
	// it is sealed under a key that only an equal call can make. Where it holds a
	// secret, the secrets are part of that key.
	Value        json.RawMessage `json:"value,omitempty"`
	Sealed       []byte          `json:"sealed,omitempty"`
	HoldsSecrets bool            `json:"holdsSecrets,omitempty"`
}

// maxStoredValue bounds the JSON of a stored value. A larger one is left out.
const maxStoredValue = 8 << 20

func (t *Tool) toStored(ctx context.Context, c *Call, out answer.Outcome, sealingKey string) (s *storedResult) {
	s = &storedResult{Status: out.Status, Text: out.Text, Media: out.Media, Truncated: out.Truncated, Final: out.Final}
	s.Unshown = out.Status != answer.OK && out.Succeeded()
	if len(s.Text) > max(maxStoredValue, c.Voice.MaxBytes) {
		s.Text, s.Truncated = safetext.Fit(s.Text, maxStoredValue, nil)
	}
	value, _, _ := c.Voice.Unpack(out.Value)
	if value == nil || out.Status != answer.OK {
		return s
	}
	text, ok := c.marshal(ctx, value)
	if !ok {
		return s
	}
	if valueType := reflect.TypeOf(value); c.Voice.Printer.SurvivesJSON(valueType) {
		s.Type = valueType.String()
		t.valueTypes.Store(s.Type, valueType)
	}
	if t.Store.IsPrivate() || text == out.Text || text == jsonx.Quote(out.Text) {
		s.Value = json.RawMessage(text)
		return s
	}
	s.HoldsSecrets = c.Voice.Secrets.Scrub(text) != text
	s.Sealed = store.Seal(s.secret(c, sealingKey), "", json.RawMessage(text))
	return s
}

// marshal returns the JSON of a result's value. It fails if the value's own methods panic, or keep the call waiting.
func (c *Call) marshal(ctx context.Context, value any) (text string, ok bool) {
	printer := c.Voice.Printer
	if printer.IsInert(value) {
		return printer.Verbatim(ctx, value, maxStoredValue)
	}
	ctx, cancel := context.WithTimeout(ctx, max(store.Grace, c.halfTimeLeft()))
	defer cancel()
	done := make(chan string, 1)
	go func() {
		defer close(done)
		defer func() { _ = recover() }()
		if text, ok := printer.Verbatim(ctx, value, maxStoredValue); ok {
			done <- text
		}
	}()
	select {
	case text, ok = <-done:
	case <-ctx.Done():
	}
	return text, ok
}

func (s *storedResult) secret(c *Call, sealingKey string) string {
	if !s.HoldsSecrets {
		return sealingKey
	}
	secrets := slices.Compact(slices.Sorted(slices.Values(c.Voice.Secrets.Values())))
	return store.Digest(append(secrets, sealingKey)...)
}

func (t *Tool) fromStored(c *Call, s *storedResult, sealingKey string) answer.Outcome {
	out := answer.Outcome{Status: s.Status, Media: s.Media, Final: s.Final, Reference: s.Reference, Unshown: s.Unshown, Reused: true}
	out.Text, out.Truncated = c.Voice.SafeFor(s.Status, s.Text)
	out.Truncated = out.Truncated || s.Truncated
	if out.Status != answer.OK {
		out.Err = errors.New("as in the first call: " + s.Text)
	}
	value := s.Value
	if s.Sealed != nil {
		store.Unseal(s.secret(c, sealingKey), "", s.Sealed, &value) // it fails only if the secrets have changed
	}
	if value != nil {
		out.Value = t.restoreValue(s.Type, value)
	}
	return out
}

// keepApart moves the result of a claim to a record of its own, if the store is the
// registry's memory. A result may be forgotten to make room. That the call ran may not.
func keepApart(ctx context.Context, s *store.Store, token string, result *storedResult, ttl time.Duration) *storedResult {
	if !s.IsPrivate() {
		return result
	}
	key := store.Result.Key(token)
	earlier, _ := s.Get(ctx, key) // of a run that has ended late
	_, _ = s.Swap(ctx, key, earlier, store.Encode(result), ttl)
	return &storedResult{Status: result.Status, Final: result.Final, Unshown: result.Unshown, Apart: true}
}

// whole reverses [keepApart]. If the result has been forgotten, its text says so.
func (s *storedResult) whole(ctx context.Context, from *store.Store, token string, v *answer.Voice) *storedResult {
	if !s.Apart {
		return s
	}
	if whole, _, _ := store.Load[storedResult](context.WithoutCancel(ctx), from, store.Result.Key(token)); whole != nil {
		return whole
	}
	return &storedResult{Status: s.Status, Final: s.Final, Unshown: s.Unshown, Text: v.Forgotten(s.Status), Truncated: true}
}

// restoreValue decodes a stored value into its Go type if this process knows
// that, and otherwise leaves it as JSON.
func (t *Tool) restoreValue(typeName string, text json.RawMessage) any {
	valueType := t.Out
	if seen, ok := t.valueTypes.Load(typeName); ok {
		valueType = seen.(reflect.Type)
	}
	if valueType.String() != typeName {
		return text
	}
	value := reflect.New(valueType)
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(value.Interface()) != nil {
		return text
	}
	return value.Elem().Interface()
}
