package dynamic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/schema"
)

// An explanation is why no variant of a union accepts a value.
type explanation struct {
	nearest *args.Report // the problems under the variant that it came nearest to; may be nil
	options []string     // the sets of keys, of which any one would do
}

// explainUnion words a value that no variant accepts.
func (c *checker) explainUnion(n *node, u *union, candidates []*node) bool {
	at := unionReading{u, c.Pos, c.SecretAt > 0}
	var why explanation
	var known bool
	if c.memory != nil {
		why, known = c.memory.explanations[at]
	}
	if !known {
		why = c.tryVariants(candidates)
	}
	if c.memory != nil {
		keep(c.memory.explanations, at, why)
	}

	switch {
	case c.Meter.Err() != nil:
		return false
	case len(why.options) > 1:
		return c.refuse(func(jsonx.Value) string { return "needs one of these: " + strings.Join(why.options, "; or ") })
	case why.nearest == nil:
		return c.mismatch(n)
	}
	c.Adopt(why.nearest)
	_, ok := c.Skip(c.Room())
	return ok && why.nearest.Count > 0 && !c.Full()
}

// tryVariants finds the problems of the value at Pos under each variant, and consumes nothing.
func (c *checker) tryVariants(variants []*node) (why explanation) {
	start := c.Mark()
	report := c.Report
	nearestAbsent := 0
	for _, variant := range variants {
		if variant.enum() != nil { // the words for a mismatch list the values of all such variants
			continue
		}
		absent := c.absentKeys(variant)
		fork := report.Fork(report.MaxListed)
		keys := len(c.keys)
		c.Report = fork
		c.value(variant, nil)
		c.Report = report
		c.keys = c.keys[:keys]
		if !c.again(start) {
			break
		}
		option := strings.Join(absent, " and ")
		onlyLacksKeys := fork.Count > 0 && fork.Count == len(absent)
		if onlyLacksKeys && !slices.Contains(why.options, option) {
			why.options = append(why.options, option)
		}
		// Of two with as many problems, the one whose keys were sent is more likely meant.
		if why.nearest == nil || cmp.Or(fork.Count-why.nearest.Count, len(absent)-nearestAbsent) < 0 {
			why.nearest = fork
			nearestAbsent = len(absent)
		}
	}
	return why
}

// absentKeys returns the keys that n requires and the object at Pos lacks.
func (c *checker) absentKeys(n *node) (absent []string) {
	if c.Peek() != '{' {
		return nil
	}
	for _, p := range n.Shape().Props {
		if p.Required && c.lookAhead(p.Name) == "" {
			absent = append(absent, p.Name)
		}
	}
	return absent
}

// ruledOut words a value that meets the schema of "not".
func (c *checker) ruledOut(not *node, got jsonx.Value) string {
	switch keys := not.onlyRequires(); {
	case got.Kind == jsonx.Object && len(keys) == 1:
		return "must not have " + keys[0]
	case got.Kind == jsonx.Object && len(keys) > 1:
		return "must not have " + strings.Join(keys, " and ") + " together"
	case not.isOnlyEnum() && c.SecretAt == 0:
		return "must not be " + args.Choices(not.text.Enum.Values)
	}
	return `is ruled out by the schema's "not"` + c.Got(got)
}

// fitsSeveral words a value that more than one variant of a oneOf accepts.
func (u *union) fitsSeveral(got jsonx.Value) string {
	options := make([]string, len(u.variants))
	for i, variant := range u.variants {
		options[i] = strings.Join(variant.onlyRequires(), " and ")
	}
	if got.Kind != jsonx.Object || slices.Contains(options, "") {
		return "fits more than one of the schema's oneOf alternatives; it must fit exactly one"
	}
	return "must have only one of these: " + strings.Join(options, "; or ")
}

// onlyRequires returns the keys that n requires, if it asks nothing else of an object.
func (n *node) onlyRequires() (keys []string) {
	if n.assertsOnly("required", "type") {
		for _, at := range n.object.required {
			keys = append(keys, n.object.props[at].name)
		}
	}
	return keys
}

// assertsOnly reports whether n has no keyword but these that can make a value invalid.
func (n *node) assertsOnly(keywords ...string) bool {
	return !slices.ContainsFunc(n.source.Items, func(m jsonx.Value) bool {
		keyword, _ := schema.Lookup(m.Key)
		return keyword.Asserts && !slices.Contains(keywords, m.Key)
	})
}

// dropRepeats lists each problem once. Schemas under allOf often share a rule.
func dropRepeats(r *args.Report) {
	listed := make(map[args.Problem]bool, len(r.Problems))
	r.Problems = slices.DeleteFunc(r.Problems, func(p args.Problem) bool {
		isRepeat := listed[p]
		listed[p] = true
		if isRepeat {
			r.Count--
		}
		return isRepeat
	})
}
