package command

import (
	"fmt"
	"strings"

	"github.com/toolbelt/toolbelt/toolkit/internal/secrets"
	"github.com/toolbelt/toolbelt/toolkit/internal/text"
)

const (
	clipHalf = text.PageBytes / 2
	// keptBytes has room for the rest of a private key that is cut, which could not be recognised without it.
	keptBytes = clipHalf + text.BehindBytes
)

// A clip keeps the start and the end of what is written to it, and gives them with their secrets masked.
type clip struct {
	showKeys bool

	head, tail []byte
	total      int64
}

func (c *clip) Write(p []byte) (int, error) {
	c.total += int64(len(p))
	n := min(keptBytes-len(c.head), len(p))
	c.head = append(c.head, p[:n]...)
	c.tail = append(c.tail, p[n:]...)
	if len(c.tail) > 2*keptBytes {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-keptBytes:]...)
	}
	return len(p), nil
}

func (c *clip) add(s string) { _, _ = c.Write([]byte(s)) }

// mask returns what a program wrote as the model may see it.
func mask(output string, showKeys bool) string {
	if showKeys {
		return output
	}
	return secrets.Mask(output)
}

func (c *clip) String() string {
	kept := mask(string(c.head)+string(c.tail), c.showKeys) // if anything is missing between them, that is far from what is shown
	if left := c.total - 2*clipHalf; left > 0 {
		gap := fmt.Sprintf("\n[%d bytes of output left out. Ask for less, such as one test, to see them.]\n", left)
		kept = kept[:clipHalf] + gap + kept[len(kept)-clipHalf:]
	}
	return strings.TrimRight(kept, "\r\n")
}
