package provider

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// Append adds the items of JSON arrays, such as [Turn.Messages], to an SDK's
// list of messages.
//
// With the param.Override of OpenAI's or Anthropic's SDK as wrap, the SDK sends
// each item's bytes as they are. With a nil wrap, each item is decoded into a T,
// as Google's SDK needs. Neither rounds a number.
func Append[T any](list []T, wrap func(any) T, arrays ...json.RawMessage) ([]T, error) {
	longer := list
	for _, array := range arrays {
		items, err := splitArray(array)
		if err != nil {
			return list, fmt.Errorf("provider.Append needs JSON arrays: %w", err)
		}
		for _, item := range items {
			var v T
			if wrap != nil {
				v = wrap(item)
			} else if err := decodeExactly(item, &v); err != nil {
				return list, fmt.Errorf("provider.Append: %w", err)
			}
			longer = append(longer, v)
		}
	}
	return longer, nil
}

// splitArray returns a copy of each item's bytes.
func splitArray(array json.RawMessage) ([]json.RawMessage, error) {
	var items []json.RawMessage
	s := jsonx.Scanner{Src: string(array)}
	ok := s.Peek() == '['
	for more := ok && s.Open(']'); more && ok; {
		var item string
		item, ok = s.Skip(jsonx.MaxDepth)
		items = append(items, json.RawMessage(item))
		if ok {
			more, ok = s.Next(']')
		}
	}
	if ok && s.Done() {
		return items, nil
	}
	// encoding/json reads null as no items, and says what is wrong with anything else.
	items = nil
	err := json.Unmarshal(array, &items)
	return items, err
}

func decodeExactly(data []byte, v any) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	return dec.Decode(v)
}

// An EventStream is what NewStreaming returns in OpenAI's and Anthropic's SDKs.
type EventStream[E interface{ RawJSON() string }] interface {
	Next() bool
	Current() E
	Err() error
	Close() error
}

// ReadEvents reads an SDK's stream to its end and closes it. See
// [Wire.NewStream] for watch, and [Stream.Turn] for the result.
func ReadEvents[E interface{ RawJSON() string }](w Wire, events EventStream[E], watch func(Delta)) (Turn, error) {
	defer events.Close()
	s := w.NewStream(watch)
	for events.Next() {
		if s.Add([]byte(events.Current().RawJSON())) != nil {
			break
		}
	}
	s.Fail(events.Err())
	return s.Turn()
}

// ReadSeq is [ReadEvents] for events that marshal to the provider's JSON, such
// as those of GenerateContentStream in Google's SDK.
func ReadSeq[E any](w Wire, events iter.Seq2[E, error], watch func(Delta)) (Turn, error) {
	s := w.NewStream(watch)
	for event, err := range events {
		var data []byte
		if err == nil {
			data, err = json.Marshal(event)
		}
		s.Fail(err)
		if s.Add(data) != nil {
			break
		}
	}
	return s.Turn()
}
