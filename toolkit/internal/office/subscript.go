package office

import (
	"regexp"
	"strings"
)

// A subscript is marked only after a digit, where 101₂ would read as 1012. CO₂ stays CO2, as people search for it.
// What comes before a run is known only when the text is whole, so until then it stands between two noncharacters.
const (
	subscriptStart = "\ufdd0"
	subscriptEnd   = "\ufdd1"
)

var (
	subscriptOfNumber = regexp.MustCompile(`(\d)` + subscriptStart + `([^` + subscriptEnd + `]*)` + subscriptEnd)
	subscriptBounds   = strings.NewReplacer(subscriptStart, "", subscriptEnd, "")
)

func subscript(content string) string { return subscriptStart + content + subscriptEnd }

// markSubscripts gives the subscripts of a finished text their last form, as in 101_(2).
func markSubscripts(content string) string {
	if !strings.Contains(content, subscriptStart) {
		return content
	}
	content = strings.ReplaceAll(content, subscriptEnd+subscriptStart, "") // one subscript in several runs
	return subscriptBounds.Replace(subscriptOfNumber.ReplaceAllString(content, "${1}_(${2})"))
}
