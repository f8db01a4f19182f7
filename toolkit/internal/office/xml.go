package office

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxElements = 2_000_000
	maxDepth    = 200
)

// An element is part of an XML tree. Names have no namespace, since Office has two
// sets of them. The methods take nil for an element that is absent.
type element struct {
	name     string
	attrs    []xml.Attr
	text     string
	children []*element
	address  string // where it leads, if it is a hyperlink
}

// parse returns the root of a part, which is empty if that cannot be read.
func (a *archive) parse(part string) *element {
	decoder := xml.NewDecoder(transform.NewReader(bytes.NewReader(a.read(part)), unicode.BOMOverride(transform.Nop)))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if strings.EqualFold(label, "UTF-16") { // already decoded, by its BOM
			return input, nil
		}
		return charset.NewReaderLabel(label, input)
	}
	top := &element{}
	open := []*element{top}
	linked := sync.OnceValue(func() map[string]link { return a.links(part).byID() })
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && len(top.children) > 0 {
			return top.children[0]
		}
		if err != nil {
			if part != "" {
				a.fail(errDamaged)
			}
			return &element{}
		}
		parent := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) > maxDepth {
				a.fail(errTooLarge)
			}
			if !a.spend(&a.elementsLeft, 1+len(token.Attr)/8) {
				return &element{}
			}
			child := &element{name: token.Name.Local, attrs: token.Attr}
			if child.name == "hyperlink" || child.name == "hlinkClick" {
				child.address = withFragment(linked()[child.linkID("id")].address(), child.attr("anchor"))
				a.spend(&a.textLeft, len(child.address))
			}
			parent.children = append(parent.children, child)
			open = append(open, child)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			if parent.text == "" {
				parent.text = string(token)
			} else if len(parent.children) == 0 && a.spend(&a.bytesLeft, len(parent.text)) {
				parent.text += string(token)
			}
		}
	}
}

// child follows a path of names, taking the first child of each name.
func (e *element) child(path ...string) *element {
	if e == nil || len(path) == 0 {
		return e
	}
	for _, child := range e.children {
		if child.name == path[0] {
			return child.child(path[1:]...)
		}
	}
	return nil
}

func (e *element) childList() []*element {
	if e == nil {
		return nil
	}
	return e.children
}

// all returns the outermost descendants that have a name, but not those that stand in for others in older programs.
func (e *element) all(name string) []*element {
	if e == nil {
		return nil
	}
	var found []*element
	for _, child := range e.children {
		if child.name == name {
			found = append(found, child)
		} else if child.name != "Fallback" {
			found = append(found, child.all(name)...)
		}
	}
	return found
}

func (e *element) attr(name string) string {
	if e != nil {
		for _, attr := range e.attrs {
			if attr.Name.Local == name {
				return attr.Value
			}
		}
	}
	return ""
}

// linkID returns the attribute by which an element names one of its part's links.
func (e *element) linkID(name string) string {
	for _, attr := range e.attrs {
		if attr.Name.Local == name && strings.HasSuffix(attr.Name.Space, "/relationships") {
			return attr.Value
		}
	}
	return ""
}

func (e *element) number(attr string) int {
	n, _ := strconv.Atoi(e.attr(attr)) // zero if absent
	return n
}

// isOn reads one of Word's switches, which is on by being there.
func (e *element) isOn() bool { return e != nil && !isFalse(e.attr("val")) }

func isFalse(value string) bool { return value == "0" || value == "false" || value == "off" }
func isTrue(value string) bool  { return value == "1" || value == "true" }

// joined returns the texts of the descendants that have a name.
func (e *element) joined(name, separator string) string {
	var texts []string
	for _, found := range e.all(name) {
		texts = append(texts, found.text)
	}
	return strings.Join(texts, separator)
}
