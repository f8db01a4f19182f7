package answer

import (
	"fmt"

	"github.com/toolbelt/toolbelt/internal/safetext"
)

// The words of the tools that a registry adds by itself.

// The tool that reads the rest of a long result.
const (
	ReadMore            = "read_more"
	ReadMoreDescription = "Ask about an earlier result that was cut for being too long. Use find, path and fields, alone or together, to read only what you need; " +
		"with none of them, it gives the rest page by page. Returns the exact values."
)

// PartNotKept opens all that is said of a result of which not even the stored text is whole.
const PartNotKept = "[A part of this result was too long to keep. It is not counted or searched.]\n"

// HowToReadMore ends the note on a long result.
func HowToReadMore(id string, pages int) string {
	return fmt.Sprintf("To read the rest, call %[1]s with id %[2]s and a page from 1 to %[3]d. To read less, give find, path or fields to %[1]s with id %[2]s",
		ReadMore, id, pages)
}

// Page is one page of a long result.
func Page(number, pages int, text string) string {
	return fmt.Sprintf("[Page %d of %d]\n%s", number, pages, text)
}

// NoPage is the error for a page that is not there.
func NoPage(number, pages int) error {
	return safetext.NewPublic("There is no page %d; the last is %d.", number, pages)
}

// ErrNoResult is the error for an id that names no result of the caller's.
var ErrNoResult error = safetext.NewPublic("There is no result under that id, or it has expired.")
