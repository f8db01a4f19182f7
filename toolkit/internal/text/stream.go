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
	Encoding string // at the start
	// HasUnreadUTF16 is set once the stream has met text that seems to be UTF-16, and has left it as it is.
	HasUnreadUTF16 bool

	source     io.Reader
	buffer     []byte
	start, end int // the part of buffer that Next has not returned
	blockStart int // of the block that it returned last
	atEOF      bool
	crOnly     bool
	mayWiden   bool // the source is UTF-8 so far, and UTF-16 may have been appended to it
	hasJumped  bool
}

// Reset starts on a new source, and reads its head. It returns [ErrBinary] if that is not text.
func (s *Stream) Reset(source io.Reader) error {
	if s.buffer == nil {
		s.buffer = make([]byte, BehindBytes+blockBytes+aheadBytes)
	}
	*s = Stream{source: source, buffer: s.buffer}
	if err := s.fill(headBytes); err != nil {
		return err
	}
	encoding := declaredEncoding(s.Head(), "")
	s.Encoding = encoding
	var err error
	switch encoding {
	case UTF8:
		s.mayWiden = true
		err = s.findUTF16(headBytes)
	case utf16LE:
		s.source = newMixedReader(s.unread(), true)
		err = s.fill(headBytes)
	default:
		codec, _ := charset.Lookup(encoding)
		s.source = codec.NewDecoder().Reader(s.unread())
		err = s.fill(headBytes)
	}
	if err != nil {
		return err
	}
	if isBinary(s.Head()) {
		return ErrBinary
	}
	if bytes.HasPrefix(s.Head(), []byte(BOM)) {
		s.start = len(BOM)
	}
	if bytes.IndexByte(s.Head(), '\n') < 0 && bytes.IndexByte(s.Head(), '\r') >= 0 {
		s.crOnly = true
		replaceCR(s.Head())
	}
	return nil
}

// Jump goes on at another place in the same UTF-8 source.
func (s *Stream) Jump(source io.Reader) {
	*s = Stream{Encoding: s.Encoding, source: source, buffer: s.buffer, crOnly: s.crOnly, mayWiden: true, hasJumped: true}
}

// unread empties the buffer of what Next has not returned, and returns the source from there on.
func (s *Stream) unread() io.Reader {
	head := bytes.Clone(s.Head())
	s.end = s.start
	s.atEOF = false
	return io.MultiReader(bytes.NewReader(head), s.source)
}

// findUTF16 starts to decode the source if the buffer shows UTF-16, and then fills that again up to size.
func (s *Stream) findUTF16(size int) error {
	if bytes.IndexByte(s.Head(), 0) < 0 {
		return nil
	}
	if s.hasJumped && s.start == 0 && s.buffer[0] == 0 { // the second half of a line end
		s.start++
	}
	if s.mayWiden && wideStart(s.Head()) >= 0 {
		s.mayWiden = false
		s.source = newMixedReader(s.unread(), false)
		if err := s.fill(size); err != nil {
			return err
		}
	}
	s.HasUnreadUTF16 = s.HasUnreadUTF16 || bytes.Contains(s.Head(), []byte("\x00"+wideLF))
	return nil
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
		size := behind + blockBytes + aheadBytes
		if err := s.fill(size); err != nil {
			return nil, err
		}
		if err := s.findUTF16(size); err != nil {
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
