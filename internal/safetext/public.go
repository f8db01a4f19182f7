package safetext

import (
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/internal/gotype"
)

// A Public is an error that was written for a model to read.
type Public struct {
	full     error    // as fmt.Errorf made it
	pieces   []string // its text around the errors among its operands
	operands []error  // what stands between the pieces
	Values   []any    // its other operands, which may hold secret fields

	logins []*url.Userinfo // of the URLs in them that have a password
}

// placeholder marks where an error stood. It is from Unicode's noncharacters.
const placeholder = "\uFDD0\uFDD1"

// hole formats as a placeholder under any verb, and notes the error that it stands for.
type hole struct {
	err  error
	into *Public
}

func (h hole) Error() string { return placeholder }

func (h hole) Format(f fmt.State, _ rune) {
	h.into.operands = append(h.into.operands, h.err)
	_, _ = f.Write([]byte(placeholder))
}

// NewPublic is fmt.Errorf for text that a model may read.
func NewPublic(format string, a ...any) *Public {
	p := &Public{full: fmt.Errorf(format, a...)}
	masked := slices.Clone(a)
	for i, operand := range a {
		switch operand := operand.(type) {
		case error:
			masked[i] = hole{operand, p}

		case []error:
			holes := make([]hole, len(operand))
			for j, err := range operand {
				holes[j] = hole{err, p}
			}
			masked[i] = holes
		default:
			p.Values = append(p.Values, operand)
			if p.inspect(reflect.ValueOf(operand), 0) {
				masked[i] = hole{nil, p}
			}
		}
	}
	text := fmt.Errorf(format, masked...).Error() // this fills operands
	// The longest goes first, since another may be the start of it.
	slices.SortFunc(p.logins, func(a, b *url.Userinfo) int { return len(b.String()) - len(a.String()) })
	for _, login := range p.logins {
		text = strings.ReplaceAll(text, login.String(), url.User(login.Username()).String()+":"+Redacted)
	}
	p.pieces = strings.SplitN(text, placeholder, len(p.operands)+1)
	return p
}

// maxOperandDepth ends a cycle. What lies deeper is taken to hold an error.
const maxOperandDepth = 32

// inspect walks what fmt would print of v, and reports whether there is an error
// in it. It adds to Values what interfaces hold, since v's type cannot show their secrets.
func (p *Public) inspect(v reflect.Value, depth int) (holdsError bool) {
	if !v.IsValid() {
		return false
	}
	if depth > maxOperandDepth {
		return true
	}
	facts := gotype.Plain.Of(v.Type())
	if facts.IsError || v.Type().Implements(gotype.Error) {
		return !v.IsZero()
	}
	if facts.Guarded && gotype.Implements(v.Type(), reflect.TypeFor[fmt.Stringer]()) {
		return false // fmt asks its method, which can take its lock
	}
	switch v.Kind() {
	case reflect.Interface:
		if !v.IsNil() && v.CanInterface() && !gotype.IsScalar(v.Elem().Type()) {
			p.Values = append(p.Values, v.Interface())
		}
		return p.inspect(v.Elem(), depth+1)
	case reflect.Pointer:
		p.noteLogin(v)
		return depth == 0 && p.inspect(v.Elem(), depth+1) // deeper down, fmt prints the address
	case reflect.Struct:
		for _, field := range v.Fields() {
			if p.inspect(field, depth+1) {
				return true
			}
		}
	case reflect.Slice, reflect.Array, reflect.Map:
		if isPlainScalar(v.Type().Elem()) && (v.Kind() != reflect.Map || isPlainScalar(v.Type().Key())) {
			return false
		}
		for key, item := range v.Seq2() {
			if p.inspect(key, depth+1) || p.inspect(item, depth+1) {
				return true
			}
		}
	}
	return false
}

// noteLogin keeps the name and password that the pointer v prints, if it is a URL or the user of one.
func (p *Public) noteLogin(v reflect.Value) {
	if !v.CanInterface() || v.IsNil() {
		return
	}
	user, _ := reflect.TypeAssert[*url.Userinfo](v)
	if address, isURL := reflect.TypeAssert[*url.URL](v); isURL {
		user = address.User
	}
	if password, _ := user.Password(); password != "" {
		p.logins = append(p.logins, user)
	}
}

func isPlainScalar(t reflect.Type) bool { return gotype.IsScalar(t) && !gotype.Plain.Of(t).IsError }

// Error returns the whole text, private operands included, for the host.
func (p *Public) Error() string { return p.full.Error() }

// Unwrap returns an error that wraps the operands of %w.
func (p *Public) Unwrap() error { return p.full }

// PublicText returns what a model may read of err: the text of each outermost
// [Public] in it or else what mapped, which may be nil, makes of it.
func PublicText(err error, mapped func(error) string) (string, bool) {
	var texts []string
	eachOutermost(err, func(p *Public) { texts = append(texts, p.text(mapped)) })
	if texts != nil {
		return strings.Join(texts, "\n"), true
	}
	if mapped == nil || err == nil {
		return "", false
	}
	text := mapped(err)
	return text, text != ""
}

// EachPublic visits each [Public] that adds to the [PublicText] of err, also as an operand of another.
func EachPublic(err error, visit func(*Public)) {
	eachOutermost(err, func(p *Public) {
		visit(p)
		for _, operand := range p.operands {
			EachPublic(operand, visit)
		}
	})
}

func eachOutermost(err error, visit func(*Public)) {
	switch err := err.(type) { //nolint:errorlint // this is the walk over the tree
	case *Public:
		visit(err)
	case interface{ Unwrap() error }:
		eachOutermost(err.Unwrap(), visit)
	case interface{ Unwrap() []error }:
		for _, inner := range err.Unwrap() {
			eachOutermost(inner, visit)
		}
	}
}

func (p *Public) text(mapped func(error) string) string {
	text := p.pieces[0]
	for i, after := range p.pieces[1:] {
		inner, ok := PublicText(p.operands[i], mapped)
		switch {
		case ok:
			text += inner + after
		case strings.HasSuffix(text, " (") && strings.HasPrefix(after, ")"):
			text = strings.TrimSuffix(text, " (") + after[1:]
		case text == "":
			text = strings.TrimLeft(after, ": ")
		default:
			text = strings.TrimRight(text, ": ") + after
		}
	}
	return text
}
