package secrets

import (
	"bytes"
	"iter"
)

// The lines of a key may be too short to be told from words, and a log or a program puts words of its own among them.
// But one writer sets each line in the same way, so the lines are found as a column: the tokens that are set alike.

// maxPieceGap is how much other text may stand between two pieces of a column.
const maxPieceGap = 2 << 10

// A piece is a token with the text around it.
type piece struct {
	token
	lead      []byte // from the start of the token before
	gapBefore []byte // from its end
	gapAfter  []byte // up to the token after
	trail     []byte // up to the end of the token after
}

// A setting is one view of the text around a piece. No one view suits every writer.
type setting struct {
	view int
	text string
}

// The views of a piece.
const (
	byLead = iota
	byTrail
	byRestOfLine
	byNextByte // with all spaces and line breaks alike
	views      // their count
)

func (p piece) setting(view int) setting {
	var around []byte
	switch view {
	case byLead:
		around = p.lead
	case byTrail:
		around = p.trail
	case byRestOfLine:
		around = p.restOfLine()
	case byNextByte:
		around = bytes.Trim(p.gapAfter[:min(len(p.gapAfter), 1)], " \t\r\n\\")
	}
	return setting{view: view, text: string(around)}
}

// restOfLine returns the gap after p, up to its first line break.
func (p piece) restOfLine() []byte {
	if end := bytes.IndexByte(p.gapAfter, '\n'); end >= 0 {
		return p.gapAfter[:end+1]
	}
	return p.gapAfter
}

// piecesFrom yields the pieces from an offset on, up to the next BEGIN or END line.
func piecesFrom(text []byte, from int) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		leadStart := wordBefore(text, from)
		t, found := nextNearToken(text, from)
		for found && !isMarkerWord(text, t) {
			var next token
			next, found = nextNearToken(text, t.end)
			p := piece{
				token:     t,
				lead:      text[leadStart:t.start],
				gapBefore: text[from:t.start],
				gapAfter:  text[t.end:next.start],
				trail:     text[t.end:next.end],
			}
			if !yield(p) {
				return
			}
			leadStart = t.start
			from = t.end
			t = next
		}
	}
}

// nextNearToken is [nextToken] with a bound on how far it looks.
func nextNearToken(text []byte, from int) (token, bool) {
	return nextToken(text[:min(from+2*maxPieceGap, len(text))], from)
}

// wordBefore returns where the last token before an offset starts, if that is near.
func wordBefore(text []byte, at int) int {
	const maxLeadBytes = 64
	start := at
	for t, found := nextToken(text[:at], max(at-maxLeadBytes, 0)); found; t, found = nextToken(text[:at], t.end) {
		start = t.start
	}
	return start
}

func isMarkerWord(text []byte, t token) bool {
	return hasAt(text, t.start-2, "--BEGIN") || isEndWord(text, t)
}

func isEndWord(text []byte, t token) bool { return hasAt(text, t.start-2, "--END") }

// A column is the pieces that go on from a first one, as far as they are a key.
type column struct {
	pieces  []piece
	symbols []byte
	length  int // that the key states, in symbols, or 0
	skipped int // the other tokens before the last piece
	reach   int // where the last piece ends that was read, whether or not it was kept
}

func (c *column) end() int { return c.pieces[len(c.pieces)-1].end }

func (c *column) add(p piece, skipped int) {
	hadHeader := len(c.symbols) >= longToken
	c.pieces = append(c.pieces, p)
	c.symbols = append(c.symbols, bytes.TrimRight(p.symbols, "=")...)
	c.skipped = skipped
	c.reach = max(c.reach, p.end)
	if !hadHeader {
		c.length = derSymbols(c.symbols)
	}
}

// maxGap is how far the next piece is looked for. A letter or two are too common to be worth a long search.
func (c *column) maxGap() int {
	if len(c.symbols) <= maxHeaderSign {
		return maxJointBytes
	}
	return maxPieceGap
}

func (c *column) isWhole() bool { return c.length > 0 && len(c.symbols) >= c.length }

// readColumn returns the column that starts at an offset, in one view. It gives up when mayGoOn is false of its symbols.
func readColumn(text []byte, from, view int, mayGoOn func(symbols []byte) bool) *column {
	var c, confirmed column
	var wanted setting
	var glued []byte // what touches each line, such as the + of a diff
	skipped := 0
	f := endFinder{endings: map[string]bool{}}
	for p := range piecesFrom(text, from) {
		if len(c.pieces) == 0 {
			wanted = p.setting(view)
			glued = p.symbols[:len(p.symbols)-len(bytes.TrimLeft(p.symbols, marks))]
		} else if p.start > c.end()+c.maxGap() {
			break
		}
		if p.setting(view) != wanted {
			skipped++
			continue
		}
		p.symbols = bytes.TrimPrefix(p.symbols, glued)
		c.add(p, skipped)
		skipped = 0
		if f.includesLast(text, &c) {
			confirmed = c
		}
		if c.isWhole() || len(c.symbols) > f.lastRandom+maxDoubtful || !mayGoOn(c.symbols) {
			break
		}
	}
	confirmed.reach = c.reach
	if len(confirmed.symbols) > maxHeaderSign && !confirmed.isWhole() && mayGoOn(confirmed.symbols) {
		confirmed.addLastLine(text, glued)
	}
	return &confirmed
}

// addLastLine adds a key's last line, which is often closed in another way than the others.
func (c *column) addLastLine(text, glued []byte) {
	last := c.pieces[len(c.pieces)-1]
	skipped := 0
	for p := range piecesFrom(text[:min(last.end+maxJointBytes, len(text))], last.end) {
		p.symbols = bytes.TrimPrefix(p.symbols, glued)
		longer := *c
		longer.add(p, skipped)
		fillsLength := len(longer.symbols) == longer.length
		isInPlace := skipped == c.skipped && len(c.pieces) > 1 && bytes.Equal(p.gapBefore, last.gapBefore)
		mayBeLast := fillsLength || p.isLong() || endsLine(text, p.token)
		if isInPlace && mayBeLast || fillsLength && p.isLong() {
			*c = longer
			return
		}
		skipped++
	}
}

// An endFinder follows a column, to tell where its key ends and other text that is set alike goes on.
type endFinder struct {
	mostSkipped int             // tokens between two pieces
	endings     map[string]bool // of the pieces' lines
	sampleStart int             // the first symbol that has not been judged
	lastRandom  int             // where the last sample ends that was random
	isInDoubt   bool
}

// includesLast reports whether the key goes on to the piece that was just added. After a break
// in the column's rhythm, the pieces must prove to be random, or must make up the stated length.
func (f *endFinder) includesLast(text []byte, c *column) bool {
	p := c.pieces[len(c.pieces)-1]
	comesInTime := c.skipped <= 2*f.mostSkipped || len(c.pieces) == 2
	endsAsUsual := f.endings[string(p.restOfLine())] || endsLine(text, p.token) || len(c.pieces) == 1
	if !comesInTime || !endsAsUsual {
		f.isInDoubt = true
		f.sampleStart = len(c.symbols) - len(bytes.TrimRight(p.symbols, "="))
	}
	f.endings[string(p.restOfLine())] = true
	f.mostSkipped = max(f.mostSkipped, c.skipped)
	wasInDoubt := f.isInDoubt
	if sample := c.symbols[f.sampleStart:]; len(sample) >= leastSample {
		f.isInDoubt = !isRandom(sample)
		f.sampleStart = len(c.symbols)
		if !f.isInDoubt {
			f.lastRandom = len(c.symbols)
		}
	}
	return !wasInDoubt || !f.isInDoubt || len(c.symbols) == c.length && endsAsUsual
}
