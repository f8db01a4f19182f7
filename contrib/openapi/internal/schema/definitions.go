package schema

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/toolbelt/toolbelt/contrib/openapi/internal/document"
	"github.com/toolbelt/toolbelt/contrib/openapi/internal/tree"
)

// A Reader reads the schemas of one document. It is not safe for concurrent use.
type Reader struct {
	doc         *document.Document
	definitions map[*tree.Value]*Definition // by the schema as written
	names       map[string]int              // how many definitions have wanted each name
	sound       []*Definition
	readOnly    map[*tree.Value]bool
	anchor      *tree.Value // the enclosing schema that has $recursiveAnchor
}

// A Definition is a schema that is referred to. It is read when it is first needed.
type Definition struct {
	name   string
	raw    *tree.Value
	reader *Reader

	started bool
	read    *Schema
	err     error
	sound   bool // neither it nor anything that it reaches has a fault
}

// NewReader returns a reader of the schemas in doc.
func NewReader(doc *document.Document) *Reader {
	return &Reader{
		doc:         doc,
		definitions: map[*tree.Value]*Definition{},
		names:       map[string]int{},
		readOnly:    map[*tree.Value]bool{},
	}
}

// Read returns what a schema allows in a request; a nil one allows anything. It
// fails if the schema, or any that it reaches, has a fault.
func (r *Reader) Read(raw *tree.Value) (*Schema, error) {
	s, err := r.convert(raw)
	if err != nil {
		return nil, err
	}
	var reached []*Definition
	seen := map[*Definition]bool{}
	for pending := []*Schema{s}; len(pending) > 0; pending = pending[1:] {
		next := pending[0]
		for _, group := range next.Groups {
			for _, entry := range group.Entries {
				pending = append(pending, entry.Schema)
			}
		}
		d := next.Ref
		if d == nil || d.sound || seen[d] {
			continue
		}
		if err := d.check(); err != nil {
			return nil, fmt.Errorf("the schema %s: %w", d.name, err)
		}
		seen[d] = true
		reached = append(reached, d)
		pending = append(pending, d.schema())
	}
	for _, d := range reached {
		d.sound = true
	}
	r.sound = append(r.sound, reached...)
	return s, nil
}

// Definitions returns a JSON object with every definition that the schemas read so far reach.
func (r *Reader) Definitions() []byte {
	all := tree.NewObject()
	for _, d := range r.sound {
		all.Add(d.name, d.schema().value())
	}
	return all.JSON()
}

func (r *Reader) definition(ref string, raw *tree.Value) *Definition {
	if d, ok := r.definitions[raw]; ok {
		return d
	}
	name := shortName(ref)
	r.names[name]++
	if n := r.names[name]; n > 1 {
		name += "." + strconv.Itoa(n) // a short name has no dot, so this one is free
	}
	d := &Definition{name: name, raw: raw, reader: r}
	r.definitions[raw] = d
	return d
}

// shortName names a definition by the end of a reference to it: "Pod" for both
// "#/definitions/io.k8s.v1.Pod" and "models/Pod.yaml".
func shortName(ref string) string {
	file, name, _ := strings.Cut(ref, "#")
	if name == "" {
		name = strings.TrimSuffix(file, path.Ext(file))
	}
	name = name[strings.LastIndexAny(name, "/.")+1:]
	name = strings.Map(func(r rune) rune {
		switch {
		case r == '-', '0' <= r && r <= '9', 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z':
			return r
		}
		return '_'
	}, name)
	return cmp.Or(name[:min(len(name), 64)], "Schema")
}

// schema returns the definition's schema, or nil if it has a fault or is still being read.
func (d *Definition) schema() *Schema {
	if !d.started {
		d.started = true
		d.read, d.err = d.reader.convert(d.raw)
	}
	return d.read
}

// check also finds the faults for which the core would refuse all definitions together.
func (d *Definition) check() error {
	if d.schema() == nil {
		return d.err
	}
	return checkJSON(d.schema().value(), 0)
}

func checkJSON(v *tree.Value, depth int) error {
	const maxDepth = 200
	if depth > maxDepth {
		return errors.New("it is nested more than 200 levels deep")
	}
	for _, item := range v.Items {
		if err := checkJSON(item, depth+1); err != nil {
			return err
		}
	}
	seen := map[string]bool{}
	for _, m := range v.Members {
		if seen[m.Key] {
			return fmt.Errorf("an object in it repeats the key %.64q", m.Key)
		}
		seen[m.Key] = true
		if err := checkJSON(m.Value, depth+1); err != nil {
			return err
		}
	}
	return nil
}
