package text

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

const (
	blockBytes = 256 << 10
	// BehindBytes is how much of the text before a block is in its [Stream.Window].
	BehindBytes = 128 << 10
	aheadBytes  = 4 << 10
)

// A Stream reads text of any size in blocks. As with [Decode], a declared encoding
// is undone and stray bytes stay. There is no BOM, and a line ends in \n or \r\n.
type Stream struct {
	Encoding string
	IsMixed  bool // what has been read so far is; see [IsMixed]

	source     io.Reader
	buffer     []byte
	start, end int // the part of buffer that Next has not returned
	blockStart int // of the block that it returned last
	atEOF      bool
	crOnly     bool
}

// Reset starts on a new source, and reads its head. It returns [ErrBinary] if that is not text.
func (s *Stream) Reset(source io.Reader) error {
	if s.buffer == nil {
		s.buffer = make([]byte, BehindBytes+blockBytes+aheadBytes)
	}
	*s = Stream{Encoding: UTF8, source: source, buffer: s.buffer}
	if err := s.fill(headBytes); err != nil {
		return err
	}
	encoding := declaredEncoding(s.Head(), "")
	if encoding != UTF8 {
		codec, _ := charset.Lookup(encoding)
		again := io.MultiReader(bytes.NewReader(bytes.Clone(s.Head())), source)
		*s = Stream{Encoding: encoding, source: codec.NewDecoder().Reader(mixWatcher{again, s}), buffer: s.buffer}
		if err := s.fill(headBytes); err != nil {
			return err
		}
	}
	if isBinary(s.Head()) {
		return ErrBinary
	}
	if bytes.HasPrefix(s.Head(), []byte(BOM)) {
		s.end = copy(s.buffer, s.Head()[len(BOM):])
	}
	if bytes.IndexByte(s.Head(), '\n') < 0 && bytes.IndexByte(s.Head(), '\r') >= 0 {
		s.crOnly = true
		replaceCR(s.Head())
	}
	return nil
}

// Jump goes on at another place in the same UTF-8 source.
func (s *Stream) Jump(source io.Reader) {
	*s = Stream{Encoding: s.Encoding, source: source, buffer: s.buffer, crOnly: s.crOnly}
}

// Head returns the start of the source, until Next is called.
func (s *Stream) Head() []byte { return s.buffer[s.start:s.end] }

// Next returns the next block, which is valid until the next call, or [io.EOF].
// A block is whole lines, or else one piece of a line that is longer than a block.
func (s *Stream) Next() ([]byte, error) {
	if !s.atEOF {
		behind := min(s.start, BehindBytes)
		s.end = copy(s.buffer, s.buffer[s.start-behind:s.end])
		s.start = behind
		if err := s.fill(behind + blockBytes + aheadBytes); err != nil {
			return nil, err
		}
	}
	block := s.buffer[s.start:s.end]
	if len(block) == 0 {
		return nil, io.EOF
	}
	if !s.atEOF {
		block = block[:blockBytes]
		length := bytes.LastIndexByte(block, '\n') + 1
		if length == 0 {
			length = characterStart(block, len(block)-1) // which also keeps \r with its \n
		}
		block = block[:length]
	}
	s.blockStart = s.start
	s.start += len(block)
	return block, nil
}

// Window returns the last block with some of the text on each side, and the block's bounds in that.
func (s *Stream) Window() (window []byte, start, end int) {
	return s.buffer[:s.end], s.blockStart, s.start
}

// Done reports whether the last block has been returned.
func (s *Stream) Done() bool { return s.atEOF && s.start == s.end }

// Repeat makes the next block start with about the last n bytes of this one, and returns how many.
func (s *Stream) Repeat(n int) int {
	start := characterStart(s.buffer, s.start-n)
	n = s.start - start
	s.start = start
	return n
}

func (s *Stream) fill(size int) error {
	n, err := io.ReadFull(s.source, s.buffer[s.end:size])
	if s.crOnly {
		replaceCR(s.buffer[s.end : s.end+n])
	}
	if s.Encoding == UTF8 && !s.IsMixed {
		s.IsMixed = IsMixed(s.buffer[s.end:s.end+n], UTF8)
	}
	s.end += n
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		s.atEOF = true
		return nil
	}
	return err
}

func characterStart(data []byte, offset int) int {
	for i := offset; i > offset-utf8.UTFMax; i-- {
		if utf8.RuneStart(data[i]) {
			return i
		}
	}
	return offset
}

func replaceCR(data []byte) {
	for i, c := range data {
		if c == '\r' {
			data[i] = '\n'
		}
	}
}

// Line returns a line of a block as valid UTF-8, without its line end.
func Line(line []byte) string {
	if content, ended := bytes.CutSuffix(line, []byte("\n")); ended {
		line = bytes.TrimSuffix(content, []byte("\r"))
	}
	return Mend(string(line))
}
