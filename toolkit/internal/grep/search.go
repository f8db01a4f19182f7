package grep

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/toolbelt/toolbelt/toolkit/internal/secrets"
	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

const (
	// overlapBytes is the longest match that is sure to be found in a line that is longer than a block.
	overlapBytes = 8 << 10
	// shownBytes is how much of a long line is reported.
	shownBytes = 400
)

// A Line is a line that matches, or one beside it.
type Line struct {
	Number  int
	Text    string // of a long line, the part around the match
	Column  int    // where Text starts, counted from 1
	IsMatch bool
}

// A Searcher keeps its buffers from one search to the next. It is for one goroutine.
type Searcher struct {
	Pattern *Pattern
	Context int // how many lines to report on each side of a match

	lowered []byte
	clueAt  []int // where each clue is next in the block

	report    func(Line) bool
	number    int    // of the line at the place that the search has reached
	columns   int    // the characters of that line that were in earlier blocks
	reported  int    // the number of the last line reported
	lastMatch int    // the number of the last line that matched, or 0
	before    []Line // the latest lines that were not reported
}

// Search reports lines in order, until report returns false.
func (s *Searcher) Search(ctx context.Context, stream *secrets.Stream, report func(Line) bool) error {
	return s.eachBlock(ctx, stream, report, s.searchBlock)
}

// Count returns how many lines match. Context must be 0.
func (s *Searcher) Count(ctx context.Context, stream *secrets.Stream) (int, error) {
	count := 0
	report := func(Line) bool {
		count++
		return true
	}
	err := s.eachBlock(ctx, stream, report, func(block, haystack []byte, isLast bool) bool {
		isWholeLines := s.columns == 0 && (isLast || block[len(block)-1] == '\n')
		if !isWholeLines {
			return s.searchBlock(block, haystack, isLast)
		}
		count += s.countLines(block, haystack)
		return true
	})
	return count, err
}

// countLines is for a block of whole lines. It neither numbers nor copies them.
func (s *Searcher) countLines(block, haystack []byte) int {
	count := 0
	for start := 0; start < len(block); {
		candidate := s.nextCandidate(haystack, start)
		if candidate == len(block) {
			break
		}
		end := len(block)
		if length := bytes.IndexByte(block[candidate:], '\n'); length >= 0 {
			end = candidate + length + 1
		}
		if s.Pattern.isOwnClue {
			count++
		} else {
			start += bytes.LastIndexByte(block[start:candidate], '\n') + 1
			if s.Pattern.Index(text.Line(block[start:end])) >= 0 {
				count++
			}
		}
		start = end
	}
	return count
}

// eachBlock hands each block to search, with its keys masked and its first clues found, until that returns false.
func (s *Searcher) eachBlock(ctx context.Context, stream *secrets.Stream, report func(Line) bool, search func(block, haystack []byte, isLast bool) bool) error {
	*s = Searcher{Pattern: s.Pattern, Context: s.Context, lowered: s.lowered, clueAt: s.clueAt, report: report, number: 1}
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		block, err := stream.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if stream.IsMixed {
			s.Pattern.metMixedText.Store(true)
		}
		haystack := s.findClues(block)
		if masked, hasKey := s.mask(stream, haystack); hasKey {
			block = masked
			haystack = s.findClues(block)
		}
		if !search(block, haystack, stream.Done()) {
			return nil
		}
		if !stream.Done() && block[len(block)-1] != '\n' {
			if s.Pattern.hasWildcard {
				s.Pattern.mayHaveMissed.Store(true)
			}
			repeated := stream.Repeat(overlapBytes)
			s.columns += utf8.RuneCount(block[:len(block)-repeated])
		}
	}
}

// findClues finds the first place of each clue, and returns the form of block that they are looked for in.
func (s *Searcher) findClues(block []byte) (haystack []byte) {
	haystack = block
	if s.Pattern.foldsCase && len(s.Pattern.clues) > 0 {
		s.lowered = lowerASCII(s.lowered, block)
		haystack = s.lowered
	}
	s.rewindClues(haystack)
	return haystack
}

func (s *Searcher) rewindClues(haystack []byte) {
	s.clueAt = s.clueAt[:0]
	for _, c := range s.Pattern.clues {
		s.clueAt = append(s.clueAt, c.index(haystack, 0))
	}
}

// mask masks each line of the block that could be reported, with or without its secrets masked.
// So the outcome of a search never depends on what a secret is.
func (s *Searcher) mask(stream *secrets.Stream, haystack []byte) (block []byte, hasKey bool) {
	if s.Context > 0 || len(s.clueAt) == 0 || s.Pattern.mayMatchMask {
		return stream.Masked()
	}
	if slices.Min(s.clueAt) == len(haystack) {
		return nil, false
	}
	defer s.rewindClues(haystack)
	return stream.MaskedFor(func(from int) int { return s.nextCandidate(haystack, from) })
}

func (s *Searcher) searchBlock(block, haystack []byte, isLast bool) bool {
	for start := 0; start < len(block); {
		if !s.owesContext() {
			candidate := s.nextCandidate(haystack, start)
			if candidate == len(block) && isLast {
				break
			}
			start = s.skip(block, start, candidate)
			if start == len(block) {
				break
			}
			if candidate == len(block) { // what is left is a piece of a long line
				s.remember(s.excerpt(text.Line(block[:shownBytes+utf8.UTFMax]), -1))
				break
			}
		}
		end := len(block)
		if length := bytes.IndexByte(block[start:], '\n'); length >= 0 {
			end = start + length + 1
		}
		if !s.test(block[start:end], isLast || block[end-1] == '\n') {
			return false
		}
		start = end
	}
	return true
}

func (s *Searcher) owesContext() bool {
	return s.lastMatch > 0 && s.number <= s.lastMatch+s.Context
}

// nextCandidate returns an offset in the first line from start on that may match, or len(haystack).
func (s *Searcher) nextCandidate(haystack []byte, start int) int {
	if len(s.clueAt) == 0 {
		return start
	}
	for i, c := range s.Pattern.clues {
		if s.clueAt[i] < start {
			s.clueAt[i] = c.index(haystack, start)
		}
	}
	return slices.Min(s.clueAt)
}

// skip passes the whole lines from start to candidate, and returns where the next line starts.
func (s *Searcher) skip(block []byte, start, candidate int) int {
	skipped := block[start:candidate]
	skipped = skipped[:bytes.LastIndexByte(skipped, '\n')+1]
	if len(skipped) == 0 {
		return start
	}
	count := bytes.Count(skipped, []byte("\n"))
	kept := min(count, s.Context)
	keptFrom := len(skipped)
	for range kept {
		keptFrom = bytes.LastIndexByte(skipped[:keptFrom-1], '\n') + 1
	}
	if count > kept {
		s.number += count - kept
		s.columns = 0
	}
	for line := range bytes.Lines(skipped[keptFrom:]) {
		s.remember(s.excerpt(text.Line(line), -1))
		s.endLine()
	}
	return start + len(skipped)
}

// test handles one line, or one piece of a long line.
func (s *Searcher) test(raw []byte, endsLine bool) bool {
	content := text.Line(raw)
	at := s.index(content, endsLine)
	goOn := true
	switch {
	case s.number == s.lastMatch: // in an earlier piece
	case at >= 0:
		for _, line := range s.before {
			if line.Number < s.number && line.Number >= s.number-s.Context && !s.report(line) {
				return false
			}
		}
		s.before = s.before[:0]
		s.lastMatch = s.number
		s.reported = s.number
		goOn = s.report(s.excerpt(content, at))
	case s.number == s.reported:
	case s.owesContext():
		s.reported = s.number
		goOn = s.report(s.excerpt(content, -1))
	case s.Context > 0:
		s.remember(s.excerpt(content, -1))
	}
	if raw[len(raw)-1] == '\n' {
		s.endLine()
	}
	return goOn
}

// index returns where a piece of a line matches, or -1. A NUL stands for each
// part of the line that is in another piece, so that ^ and $ do not match there.
func (s *Searcher) index(piece string, endsLine bool) int {
	if !endsLine {
		piece += "\x00"
	}
	if s.columns == 0 {
		return s.Pattern.Index(piece)
	}
	at := s.Pattern.Index("\x00" + piece)
	if at > 0 {
		at--
	}
	return at
}

func (s *Searcher) endLine() {
	s.number++
	s.columns = 0
}

// remember keeps a line in case a match follows. Of a long line, it keeps the first piece.
func (s *Searcher) remember(line Line) {
	if line.Number == s.reported || len(s.before) > 0 && s.before[len(s.before)-1].Number == line.Number {
		return
	}
	if len(s.before) > s.Context {
		s.before = slices.Delete(s.before, 0, 1)
	}
	s.before = append(s.before, line)
}

// excerpt describes the current line. MatchAt is -1 if it does not match.
func (s *Searcher) excerpt(content string, matchAt int) Line {
	part, start := text.Around(content, matchAt, shownBytes)
	return Line{
		Number:  s.number,
		Text:    part,
		Column:  s.columns + utf8.RuneCountInString(content[:start]) + 1,
		IsMatch: matchAt >= 0,
	}
}
