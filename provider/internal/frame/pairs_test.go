package frame

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPairs(t *testing.T) {
	for name, c := range map[string]struct{ events, want []string }{
		"split":                {[]string{`{"a":"x\ud83d"}`, `{"a": "\uDE00y"}`}, []string{`{"a":"x"}`, `{"a": "\ud83d\uDE00y"}`}},
		"split twice in a row": {[]string{`{"a":"\ud83d"}`, `{"a":"\ude00\ud83d"}`, `{"a":"\ude01"}`}, []string{`{"a":""}`, `{"a":"\ud83d\ude00"}`, `{"a":"\ud83d\ude01"}`}},
		"after a backslash":    {[]string{`{"a":"\\\ud83d"}`}, []string{`{"a":"\\"}`}},
		"whole":                {[]string{`{"a":"\ud83d\ude00"}`}, []string{`{"a":"\ud83d\ude00"}`}},
		"no escape":            {[]string{`{"a":"\\ud83d"}`}, []string{`{"a":"\\ud83d"}`}},
		"another character":    {[]string{`{"a":"\ud55c"}`}, []string{`{"a":"\ud55c"}`}},
		"cut short":            {[]string{`{"a":"\ud8`, `\`}, []string{`{"a":"\ud8`, `\`}},
	} {
		t.Run(name, func(t *testing.T) {
			var pairs Pairs
			for i, event := range c.events {
				assert.Equal(t, c.want[i], pairs.Mend(event))
			}
		})
	}
}
