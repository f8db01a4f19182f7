package api

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

// An Owner is who must answer a call.
type Owner uint8

// The owners of calls. A tool that the provider runs itself makes no [Call].
const (
	Registry    Owner = iota
	OtherSystem       // the one that the call's Namespace names
	FreeText          // the host, whose custom tool takes text and not JSON
)

// A Call is a tool call that may still be arriving.
type Call struct {
	ID, Name  string
	Namespace string
	Owner     Owner
	Position  int // among the registry's calls, as they began
	// Origin is the JSON of the "caller" that the result must name, or empty
	// if the model made the call itself. It is searchOrigin for a tool_search_call.
	Origin string

	reply     *Reply
	open      bool // nothing has vouched for its end
	discarded bool // it is not to be run, answered or replayed
	isLast    bool

	args     strings.Builder
	brackets balance
	// newest is the latest fragment of args. Some servers send in each fragment
	// all the text so far, and notSnapshots records evidence against that.
	newest       string
	notSnapshots bool
}

// ownerOf returns who answers a call to name in namespace. OpenAI gives a
// deferred tool a namespace of its own name.
func (r *Reply) ownerOf(namespace, name string) Owner {
	if namespace == "" || namespace == name || slices.Contains(r.Namespaces, namespace) {
		return Registry
	}
	return OtherSystem
}

// Incomplete reports whether the call may have been cut off.
func (c *Call) Incomplete() bool {
	r := c.reply
	switch {
	case c.open || r.err != nil || !r.ended:
		return true
	case r.ending == outOfTokens: // only a call that the model moved on from is known to be whole
		return c.isLast || !c.brackets.closed()
	}
	return !r.ending.isClean()
}

// Args returns the argument text. Providers spell "no arguments" as no text or
// as null, and both become {}.
func (c *Call) Args() string {
	text := strings.TrimSpace(c.args.String())
	if (text == "" || text == "null") && !c.Incomplete() {
		return "{}"
	}
	return c.args.String()
}

// notify tells the watcher of a call that is the registry's.
func (c *Call) notify(added string) {
	if c.reply.OnCall != nil && c.Owner == Registry && !c.discarded {
		c.reply.OnCall(c, added)
	}
}

// add appends a fragment of the argument text.
func (c *Call) add(fragment string) {
	if fragment == "" {
		return
	}
	c.notSnapshots = c.notSnapshots || !strings.HasPrefix(fragment, c.newest)
	c.newest = fragment
	c.args.WriteString(fragment)
	c.brackets.add(fragment)
	c.reply.reopen()
	c.notify(fragment)
}

func (c *Call) replaceArgs(text string) {
	c.args.Reset()
	c.args.WriteString(text)
	c.newest = text
	c.brackets = balance{}
	c.brackets.add(text)
}

// restate takes the whole argument text, which a closing event repeats. Gateways
// put "" or "{}" there when they have lost it, and that replaces nothing.
func (c *Call) restate(whole string) {
	rest, extends := strings.CutPrefix(whole, c.args.String())
	switch {
	case extends:
		c.add(rest)
	case !isPlaceholder(whole):
		c.replaceArgs(whole)
	}
}

func isPlaceholder(args string) bool {
	args = strings.TrimSpace(args)
	return args == "" || args == "{}"
}

// keepLastSnapshot mends the arguments from a server that repeats itself: either
// each fragment held all the text so far, or the last one did. Fragments that
// join up to valid JSON were fragments after all.
func (c *Call) keepLastSnapshot() {
	joined := c.args.String()
	before := joined[:len(joined)-len(c.newest)]
	repeats := !c.notSnapshots || strings.HasPrefix(c.newest, before)
	if before != "" && repeats && c.Owner != FreeText && !json.Valid([]byte(joined)) {
		c.replaceArgs(c.newest)
	}
}

// argText returns arguments that came as text or as a JSON value.
func argText(v *value) string {
	switch {
	case v == nil || v.Kind == jsonx.Null:
		return ""
	case v.Kind == jsonx.String:
		return v.Text
	}
	return v.String()
}

// replayName returns the name in a form that a request may hold. A model can
// invent one that its own provider refuses.
func (c *Call) replayName() string {
	if c.Owner != Registry {
		return c.Name
	}
	return c.reply.Respell(c.Name)
}

// replayInput returns the arguments as an object: with their slips mended, or
// else empty.
func (c *Call) replayInput() value {
	input := asObject(c.args.String())
	quoteOverflows(&input)
	return input
}

// replayText is replayInput as text, unchanged if it was sound. Servers parse it
// to fill their chat templates, and refuse half of a surrogate pair.
func (c *Call) replayText() string {
	text := c.args.String()
	mayHaveHalf := strings.Contains(text, `\ud`) || strings.Contains(text, `\uD`)
	v, err := jsonx.Parse(text, jsonx.MaxDocumentDepth)
	if err == nil && v.Kind == jsonx.Object && !mayHaveHalf && !quoteOverflows(&v) {
		return text
	}
	input := c.replayInput()
	return input.String()
}

// quoteOverflows makes a string of each number in v that no double can hold,
// since servers refuse those. It reports whether there was one.
func quoteOverflows(v *value) (found bool) {
	v.Walk(func(v *value) {
		if v.Kind != jsonx.Number {
			return
		}
		if _, fits := jsonx.Float(v.Text, 64); !fits {
			v.Kind = jsonx.String
			found = true
		}
	})
	return found
}

func asObject(text string) value {
	p := jsonx.Parser{Scanner: jsonx.Scanner{Src: text}, Tolerant: true}
	v, ok := p.Value(jsonx.MaxDocumentDepth)
	switch {
	case !ok || !p.Done() || p.Err() != nil:
	case v.Kind == jsonx.Object:
		return v
	case v.Kind == jsonx.String:
		return asObject(v.Text)
	}
	return jsonx.NewObject()
}

// A balance follows the brackets of JSON text that arrives in fragments.
type balance struct {
	depth                    int
	begun, inString, escaped bool
}

func (b *balance) add(text string) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case b.escaped:
			b.escaped = false
		case b.inString && c != '"' && c != '\\':
			i += plainRun(text[i:]) - 1
		case b.inString:
			b.escaped = c == '\\'
			b.inString = c != '"'
		case c == '"':
			b.inString = true
		case c == '{' || c == '[':
			b.depth++
			b.begun = true
		case c == '}' || c == ']':
			b.depth--
		}
	}
}

// plainRun returns how many bytes text has before a quote or a backslash.
func plainRun(text string) int {
	if n := strings.IndexAny(text, `"\`); n >= 0 {
		return n
	}
	return len(text)
}

func (b *balance) open() bool   { return b.depth > 0 }
func (b *balance) closed() bool { return b.begun && b.depth == 0 && !b.inString }
