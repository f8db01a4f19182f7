package args

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// leakedToken matches what a chat template ends a call, a name or a key with. Servers leak it.
var leakedToken = regexp.MustCompile(`^(<[|｜][^<>\s]{1,40}[|｜]>|` +
	`</(tool_calls?|function(_calls?)?|tool_use|invoke|s|arg_key|arg_value)>|<arg_(key|value)>|<end_of_turn>|<eos>)`)

var (
	namespace  = regexp.MustCompile(`^(?i)(functions?|default_api|tools?)[.:]`)
	callNumber = regexp.MustCompile(`:\d+$`)
)

// ToolNames returns a tool's name without what chat templates add around it, in
// each form that is worth looking up, the least changed first.
func ToolNames(name string) []string {
	if i := strings.IndexByte(name, '<'); i > 0 && isOnlyTemplate(name[i:]) {
		name = name[:i]
	}
	name = strings.Trim(name, space)
	forms := []string{name}
	if len(name) > 1024 {
		return forms
	}
	unprefixed := namespace.ReplaceAllString(name, "")
	unnumbered := callNumber.ReplaceAllString(name, "")
	bare := callNumber.ReplaceAllString(unprefixed, "")
	for _, form := range []string{unprefixed, unnumbered, bare} {
		if form != "" && !slices.Contains(forms, form) {
			forms = append(forms, form)
		}
	}
	return forms
}

// templateWord matches what a template puts between its tokens: a channel, a content type or a role.
var templateWord = regexp.MustCompile(`^(\s+|commentary|analysis|final|json|code|assistant)`)

// isOnlyTemplate reports whether the tail of a name holds nothing that the model meant, as an argument would be.
func isOnlyTemplate(tail string) bool {
	const longest = 256
	if len(tail) > longest {
		return false
	}
	for tail != "" {
		piece := cmp.Or(leakedToken.FindString(tail), templateWord.FindString(tail))
		if piece == "" {
			return false
		}
		tail = tail[len(piece):]
	}
	return true
}

// withoutMarkup returns a key without the quotes, tags and unseen characters that
// stand around it, and the backslash that Markdown puts before an underscore.
func withoutMarkup(key string) string {
	key = strings.ReplaceAll(key, `\_`, "_")
	key = strings.Trim(key, space+"\"'`\u200b\ufeff")
	if name, isTag := strings.CutPrefix(strings.TrimPrefix(key, "<"), "parameter="); isTag {
		return strings.TrimSuffix(name, ">")
	}
	if !strings.Contains(key, "<") {
		return key
	}
	key = strings.TrimPrefix(key, "<arg_key>")
	key = strings.TrimRight(strings.TrimSuffix(key, "<arg_value>"), space)
	return strings.TrimSuffix(key, "</arg_key>")
}
