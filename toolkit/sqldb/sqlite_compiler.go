package sqldb

import (
	"errors"
	"slices"
	"strings"
)

// SQLite's compiler copies parts of a query, and copies the copies, under no limit.
// These are generous sizes by which to foresee what that will take.
const (
	sqliteCompilerBytes = 128 << 20
	tokenBytes          = 100
	tableBytes          = 100 * tokenBytes // the columns of a stored table
	maxUnionCopies      = 512              // SQLite stops spreading a query over UNION ALL near here
)

// SQLite neither merges a subquery that has an OFFSET into its parent, nor pushes conditions into it.
// The comments tell these additions from the query's own text.
const (
	fenceOffset = "/*fence*/OFFSET 0"
	fenceLimit  = "/*fence*/LIMIT -1 OFFSET 0"
	fenceOpen   = "/*fence*/SELECT * FROM ("
	fenceClose  = "/*fence*/) LIMIT -1 OFFSET 0"
)

// unfence restores the name of a column that is named by its text.
var unfence = strings.NewReplacer(fenceOffset, "", fenceLimit, "", fenceOpen, "", fenceClose, "")

// boundCompiler returns query, in brackets, in a form that SQLite can afford to compile.
func boundCompiler(query string) (string, error) {
	query = "(\n" + query + "\n)"
	tokens := tokenize(query)
	e := expansion{bodies: map[string][]*body{}}
	e.define(tokens)
	growth := e.subquery(tokens[0].inner, nil, 1).growth
	bytes := e.bytes + e.scratch
	if bytes > sqliteCompilerBytes {
		return "", errors.New("the query is too intricate: SQLite would make too many copies of its parts; " +
			"refer to each WITH table, alias and column fewer times, or split the work into several queries")
	}
	if bytes*growth*float64(e.selects+min(1<<min(e.unions, 30), maxUnionCopies)) <= sqliteCompilerBytes {
		return query, nil
	}
	var fenced strings.Builder
	fence(&fenced, query, tokens)
	return fenced.String(), nil
}

// fence writes tokens with an OFFSET in every subquery.
func fence(out *strings.Builder, query string, tokens []token) {
	for _, t := range tokens {
		if len(t.inner) == 0 {
			out.WriteString(query[t.start:t.end])
			continue
		}
		var before, after string
		for _, word := range t.inner {
			switch {
			case !t.isSubquery():
			case word.is("select"):
				before, after = "", fenceLimit
			case word.is("values"): // which takes no LIMIT
				before, after = fenceOpen, fenceClose
			case after == fenceLimit && word.is("limit"):
				after = fenceOffset
			case after == fenceOffset && word.is("offset", ","):
				after = ""
			}
		}
		out.WriteString(query[t.start:t.inner[0].start] + before)
		fence(out, query, t.inner)
		out.WriteString(after + query[t.inner[len(t.inner)-1].end:t.end])
	}
}

// An expansion adds up a query as SQLite writes it out before it merges any subqueries.
type expansion struct {
	bodies          map[string][]*body // of WITH tables and windows; a name stands for all that bear it
	bytes           float64
	scratch         float64 // the bytes of copies that are not copied again
	selects, unions int
}

type body struct {
	token
	open bool // it is being expanded, so a use of it is recursion
}

// A scope is one SELECT.
type scope struct {
	outer     *scope // the next whose names it can see
	uses      map[string]float64
	aliases   map[string]float64 // the bytes of each named result
	widest    float64            // the bytes of the largest result
	results   float64            // the bytes of them all
	constants float64            // the bytes of what follows the results, less its subqueries
	sources   shape              // of its tables and subqueries together

	stars, joins, copies, mostUses float64
}

// A shape is what a subquery means to its parent.
type shape struct {
	width  float64 // the bytes that a * copies
	growth float64 // how many times merging can copy one part of it
}

func (s *shape) add(other shape) {
	s.width, s.growth = s.width+other.width, max(s.growth, other.growth)
}

func (e *expansion) define(tokens []token) {
	for i, t := range tokens {
		if name := defines(tokens, i); name != "" {
			e.bodies[name] = append(e.bodies[name], &body{token: t})
		}
		e.define(t.inner)
	}
}

func (e *expansion) subquery(tokens []token, outer *scope, depth float64) (whole shape) {
	for {
		end := slices.IndexFunc(tokens, func(t token) bool { return t.is("union", "intersect", "except") })
		if end < 0 {
			end = len(tokens)
		}
		s := &scope{outer: outer, uses: map[string]float64{}}
		e.selects++
		e.walk(tokens[:end], s, "", depth)
		starred := s.stars * s.sources.width
		e.bytes += starred + s.joins*s.sources.width + tokenBytes
		e.scratch += s.constants * s.mostUses // after x = constant, each x becomes the constant
		whole.width = max(whole.width, s.results+starred)
		whole.growth = max(whole.growth, max(s.sources.growth, 1)*max(s.mostUses+s.stars+s.joins, 1)*(1+s.copies))
		if end == len(tokens) {
			return whole
		}
		tokens = tokens[end+1:]
		e.unions++
	}
}

// walk adds tokens, which begin in the given clause. It stops once the query is too large.
func (e *expansion) walk(tokens []token, s *scope, clause string, depth float64) {
	partStart, aliases := e.bytes, map[string]float64{}
	for i := 0; i <= len(tokens) && e.bytes <= sqliteCompilerBytes; i++ {
		previous, t, next := at(tokens, i-1), at(tokens, i), at(tokens, i+1)
		newClause := t.is("select", "values", "where", "group", "having", "order", "limit") || t.is("from") && !previous.is("distinct")
		if (clause == "select" || clause == "values") && (newClause || t.is(",", "")) {
			size := e.bytes - partStart
			s.widest, s.results, partStart = max(s.widest, size), s.results+size, e.bytes
			if previous.name != "" && !at(tokens, i-2).is("select", ",", ".") {
				aliases[previous.name] += size
			}
			if newClause {
				s.aliases = aliases // only later clauses can use them
			}
		}
		if newClause {
			clause, partStart = t.word, e.bytes
		}
		// Each level of nesting may keep a copy of what is below it.
		e.bytes += depth * float64(tokenBytes+t.end-t.start)
		if s.aliases != nil && !t.is("(", ",", "or") {
			s.constants += float64(tokenBytes + t.end - t.start)
		}
		isTable := clause == "from" && previous.is("from", "join", ",", "") && (!previous.is("from") || !at(tokens, i-2).is("distinct"))
		switch {
		case i == len(tokens):
		case defines(tokens, i) != "":
			e.bytes += float64(tokenBytes * (t.end - t.start)) // it is copied even if it is never used
		case t.is("("):
			e.brackets(t, s, isTable, clause, previous, depth+1)
		case t.is("*") && previous.is("select", "distinct", "all", ",", "."):
			s.stars++
		case t.is("between"):
			e.scratch += e.bytes - partStart // its left side
		case t.is("natural", "using"):
			s.joins++
		case t.is(",") && clause == "values":
			e.selects, e.unions = e.selects+1, e.unions+1
		case t.isNumber() && (clause == "group" || clause == "order") && previous.is("by", ",", "+", "-", ""):
			e.repeat(s, s.widest) // a result by its number
		case t.name == "":
		case isTable, previous.is("in", "over"), clause == "window" && i == 0:
			s.sources.width += tableBytes
			e.expand(t.name, s, isTable, depth+1)
		case !next.is(".", "(") && (t.word[0] != '\'' || previous.is(".")):
			for seen := s; seen != nil; seen = seen.outer {
				seen.uses[t.name]++
				seen.mostUses = max(seen.mostUses, seen.uses[t.name])
				if size := seen.aliases[t.name]; size > 0 && !previous.is(".") {
					e.repeat(s, size)
				}
			}
		}
	}
}

func (e *expansion) brackets(t token, s *scope, isTable bool, clause string, previous token, depth float64) {
	switch {
	case t.isSubquery() && isTable:
		s.sources.add(e.subquery(t.inner, s.outer, depth))
	case t.isSubquery():
		s.sources.add(shape{growth: e.subquery(t.inner, s, depth).growth})
	case isTable:
		s.joins++ // a join in brackets lists all its columns
		e.walk(t.inner, s, "from", depth)
	case previous.is("over"):
		e.walk(t.inner, s, "window", depth)
	case (clause == "group" || clause == "order") && previous.is("by", ",", "+", "-", ""):
		e.walk(t.inner, s, clause, depth)
	default:
		e.walk(t.inner, s, "expression", depth)
	}
}

// expand adds a copy of each WITH table and window of this name.
func (e *expansion) expand(name string, s *scope, isTable bool, depth float64) {
	for _, b := range e.bodies[name] {
		e.bytes += tokenBytes
		if !b.open {
			b.open = true
			e.brackets(b.token, s, isTable && b.isSubquery(), "", token{word: "over"}, depth)
			b.open = false
		}
	}
}

// repeat adds a copy of a result, which uses again every column that the result uses.
func (e *expansion) repeat(s *scope, size float64) {
	s.constants += size
	for e.bytes += size; s != nil; s = s.outer {
		s.copies++
	}
}
