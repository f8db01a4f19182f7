package openapi

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/openapi/internal/document"
)

// toolNames returns a distinct name for each operation. It takes all of them,
// so that a name does not depend on which the host picks.
func toolNames(ops []*document.Operation) []string {
	names := make([]string, len(ops))
	taken := map[string]bool{}
	claim := func(i int, name string) {
		portable := toolbelt.Spec{Name: name}.PortableName()
		if !taken[portable] {
			taken[portable] = true
			names[i] = name
		}
	}
	for i, op := range ops {
		if id := tidyName(op.ID); id != "" {
			claim(i, id)
		}
	}
	repeats := map[string]int{}
	for i, op := range ops {
		if names[i] != "" {
			continue
		}
		base := cmp.Or(tidyName(op.ID), tidyName(strings.Join(words(op.Method+" "+op.Path), "_")))
		claim(i, base)
		for names[i] == "" {
			repeats[base]++
			claim(i, tidyName(base+"_"+strconv.Itoa(repeats[base]+1)))
		}
	}
	return names
}

// tidyName makes a name that a registry accepts. One that is too long ends in a hash.
func tidyName(name string) string {
	const maxLength = 128
	name = strings.Join(strings.FieldsFunc(name, unicode.IsControl), " ")
	letters := []rune(strings.TrimSpace(name))
	if len(letters) <= maxLength {
		return string(letters)
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s_%x", string(letters[:maxLength-9]), sum[:4])
}

// words splits a name at punctuation and at changes of case, and returns the words in lower case.
func words(name string) []string {
	var all []string
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for field := range strings.FieldsFuncSeq(name, separates) {
		letters := []rune(field)
		start := 0
		for i := 1; i < len(letters); i++ {
			beforeLower := i+1 < len(letters) && unicode.IsLower(letters[i+1])
			if unicode.IsUpper(letters[i]) && (!unicode.IsUpper(letters[i-1]) || beforeLower) {
				all = append(all, strings.ToLower(string(letters[start:i])))
				start = i
			}
		}
		all = append(all, strings.ToLower(string(letters[start:])))
	}
	return all
}

func describe(op *document.Operation) string {
	summary := strings.TrimSpace(op.Summary)
	text := strings.TrimSpace(op.Description)
	if !strings.HasPrefix(text, summary) {
		text = strings.TrimSpace(summary + "\n\n" + text)
	}
	text = cmp.Or(text, op.Method+" "+op.Path)
	if op.Deprecated {
		text = "Deprecated. " + text
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
