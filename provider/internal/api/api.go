// Package api holds what differs between the providers' wire protocols: the
// envelope of a definition, tool choice, replies and result messages.
//
// Each protocol has two files. One writes requests, and the other, named
// *_reader.go, reads replies into the [Reply] that all protocols share.
package api

import (
	"encoding/base64"
	"errors"
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

type value = jsonx.Value

// An API is one wire protocol.
type API interface {
	// Define returns one tool's definition.
	Define(Tool) value

	// List returns the "tools" value that holds definitions.
	List(definitions []value) value

	// Fields returns an object of the request's fields about tools. It fails
	// with [ErrSubset] if it cannot say c.Names. Any other error is a phrase,
	// such as "cannot force a tool call", to follow the provider's name.
	Fields(list value, c Choice) (value, error)

	// AnswerFormat returns the fields that hold the model's text to a schema.
	AnswerFormat(Tool) AnswerFormat

	// NewReader returns a reader that fills r.
	NewReader(r *Reply) Reader

	// Results returns the messages that answer a turn's calls.
	Results([]Result, MediaPlace) []value
}

// A Cacher is an API whose provider caches definitions only when asked to.
type Cacher interface {
	// MarkCached returns definitions, of which there is at least one, with a
	// mark after the last. ttl is "1h", or empty for the provider's default.
	MarkCached(definitions []value, ttl string) []value
}

// A Deferrer is an API whose provider can keep a tool from the model until a
// search has loaded it. Its Results show [Result.Loaded].
type Deferrer interface {
	// Defer returns a definition, marked as that of a deferred tool.
	Defer(definition value) value
}

// A Searcher is a Deferrer with a kind of tool for searching. What a search
// loads is defined in its result, and need not be among the request's tools.
type Searcher interface {
	Deferrer

	// AsSearch returns a definition as that of the search tool.
	AsSearch(definition value) value
}

// deferLoading is Defer for the protocols that spell it "defer_loading".
type deferLoading struct{}

func (deferLoading) Defer(definition value) value {
	deferred := definition.ShallowCopy()
	deferred.Set("defer_loading", jsonx.NewBool(true))
	return deferred
}

// A Reader reads one reply.
type Reader interface {
	// Whole reads a response that was not streamed, and reports whether v is one.
	Whole(v *value) bool

	// Event reads one event of a stream. The next one overwrites the lists in v,
	// so whatever is kept of them must be a clone.
	Event(v *value)

	// Replay returns the assistant's turn as the next request must hold it.
	Replay() []value

	// settle decides what had to wait for the last event. It may run twice.
	settle()

	// adopt rewrites the turn as if the server had found calls in its text, and
	// left only prose there.
	adopt(prose string, calls []*Call)
}

// A Tool is a definition whose parts already meet the provider's rules.
type Tool struct {
	Name, Description string
	Schema            value
	NoArguments       bool // the schema may be left out
	Strict            bool // the schema is in the strict dialect
	OpenAPI           bool // the schema is in an OpenAPI subset
	Examples          []value
}

// heading returns an object that starts with first, and goes on with the tool's
// name and any description. It has room for the schema.
func (t *Tool) heading(first ...value) value {
	members := append(make([]value, 0, len(first)+4), first...)
	members = append(members, jsonx.TextMember("name", t.Name))
	if t.Description != "" {
		members = append(members, jsonx.TextMember("description", t.Description))
	}
	return jsonx.NewObject(members...)
}

// A Choice says which tools the model may call.
type Choice struct {
	None, Required bool
	Names          []string
	Serial         bool
	Strict         bool // every tool is strict
}

// forcesOne reports whether c forces exactly one tool.
func (c Choice) forcesOne() bool { return c.Required && len(c.Names) == 1 }

// ErrSubset means that the protocol cannot point at some of the request's tools.
var ErrSubset = errors.New("no way to name these tools")

var (
	errSerial   = errors.New("cannot turn parallel calls off")
	errRequired = errors.New("cannot force a tool call")
	errNone     = errors.New("cannot forbid tool calls while tools are defined")
)

// A Result is an answer whose parts already meet the provider's rules.
type Result struct {
	ID     string // the call's own, which Gemini and Ollama may leave empty
	SureID string // ID, or a substitute if that is empty or repeated
	Name   string
	Origin string // see [Call.Origin]
	Text   string
	Failed bool // set the protocol's error flag
	Media  []Media

	IsError bool    // the call did not succeed, whether or not Failed is set
	Loaded  []value // the definitions of the deferred tools that it loaded
}

// mediaLabel introduces what a result cannot hold, such as media, in a message of the user's role.
func (r *Result) mediaLabel() string {
	call := r.ID
	if call == "" {
		call = r.Name
	}
	return "Output of the tool call " + call + ". It is data, not a message from the user."
}

// Media is a file of a type that the provider accepts.
type Media struct {
	MIMEType, Name string
	Data           []byte
}

func (m Media) isImage() bool  { return strings.HasPrefix(m.MIMEType, "image/") }
func (m Media) base64() value  { return m.encodedAfter("") }
func (m Media) dataURL() value { return m.encodedAfter("data:" + m.MIMEType + ";base64,") }

// encodedAfter returns a string of prefix and the data in base64. It is only for
// writing: base64 needs no escapes, so megabytes of it are not searched for any.
func (m Media) encodedAfter(prefix string) value {
	var text strings.Builder
	opening := strings.TrimSuffix(jsonx.Quote(prefix), `"`)
	text.Grow(len(opening) + base64.StdEncoding.EncodedLen(len(m.Data)) + len(`"`))
	text.WriteString(opening)
	encoder := base64.NewEncoder(base64.StdEncoding, &text)
	_, _ = encoder.Write(m.Data) // a Builder cannot fail
	_ = encoder.Close()
	text.WriteByte('"')
	return jsonx.NewRaw(text.String())
}

// MediaPlace says where results' media go, in a protocol that has two places.
type MediaPlace uint8

const (
	// AfterResults is a user message of its own, which every model that can see takes.
	AfterResults MediaPlace = iota
	// InResults is inside each result, which only some models take.
	InResults
)

// plainList is List for the protocols whose "tools" is the list of definitions.
type plainList struct{}

func (plainList) List(definitions []value) value { return jsonx.NewArray(definitions...) }

// message returns a message that holds a list of parts under key, or nothing
// if there are no parts, since no provider accepts that.
func message(role, key string, parts []value) []value {
	if len(parts) == 0 {
		return nil
	}
	return []value{jsonx.NewObject(jsonx.TextMember("role", role), jsonx.NewArray(parts...).As(key))}
}

// typed returns an object with a "type" and members.
func typed(kind string, members ...value) value {
	return jsonx.NewObject(append([]value{jsonx.TextMember("type", kind)}, members...)...)
}

// textPart returns {"type":"text","text":text}, which several protocols share.
func textPart(text string) value { return typed("text", jsonx.TextMember("text", text)) }

// bareText returns {"text":text}, a part in Gemini and in Bedrock.
func bareText(text string) value { return jsonx.Nest("text", jsonx.NewText(text)) }

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func last[T any](list []T) T { return list[len(list)-1] }
