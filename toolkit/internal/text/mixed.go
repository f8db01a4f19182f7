package text

import (
	"bytes"
	"io"
	"strings"
)

// MixedCaveat says what [IsMixed] means, as the end of a sentence about a file.
const MixedCaveat = "it seems to mix UTF-16 with another encoding, so some of its lines cannot be read or searched"

// IsMixed reports whether data, as it is stored, has lines of UTF-16 in another encoding or the
// other way round. On Windows that is common in logs, since PowerShell 5's >> appends UTF-16.
func IsMixed(data []byte, encoding string) bool {
	if !strings.HasPrefix(encoding, "utf-16") {
		return bytes.IndexByte(data, 0) >= 0 && bytes.Contains(data, []byte("\x00\n\x00"))
	}
	for line := range bytes.Lines(data) {
		if endsInSingleBytes(line) {
			return true
		}
	}
	return false
}

// endsInSingleBytes reports whether a line ends as UTF-16 hardly can: in \r\n, or in words of ASCII.
func endsInSingleBytes(line []byte) bool {
	if rest, ok := bytes.CutSuffix(line, []byte("\r\n")); ok {
		return !bytes.Contains(rest, []byte("\r")) // each letter of Malayalam has that byte
	}
	rest, ok := bytes.CutSuffix(line, []byte("\n"))
	start := len(rest)
	for start > 0 && ' ' <= rest[start-1] && rest[start-1] <= '~' {
		start--
	}
	const longerThanChance = 16
	return ok && len(rest)-start >= longerThanChance && bytes.Contains(rest[start:], []byte(" "))
}

// A mixWatcher passes on a stream's bytes as they are stored, and notes whether they are mixed.
type mixWatcher struct {
	source io.Reader
	stream *Stream
}

func (w mixWatcher) Read(p []byte) (int, error) {
	n, err := w.source.Read(p)
	w.stream.IsMixed = w.stream.IsMixed || IsMixed(p[:n], w.stream.Encoding)
	return n, err
}
