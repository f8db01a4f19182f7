package config

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

var variable = regexp.MustCompile(`\$\{([^{}]+)\}`)

// An expander fills in ${NAME}, ${env:NAME} and ${NAME:-default}, and remembers
// the names that had no value. A value is not expanded in its turn.
type expander struct {
	variables map[string]string // the host's, which come before the environment
	own       map[string]string // the server's env, for its arguments
	missing   []string
}

func (x *expander) expand(text string) string {
	return variable.ReplaceAllStringFunc(text, func(match string) string {
		name, fallback, hasFallback := strings.Cut(match[len("${"):len(match)-len("}")], ":-")
		value, ok := x.lookUp(name)
		if value == "" && hasFallback {
			return fallback
		}
		if !ok {
			x.missing = append(x.missing, match)
		}
		return value
	})
}

var bareVariable = regexp.MustCompile(`^(.* )?\$([A-Za-z_]\w*)$`)

// expandSetting is expand for a value in env or headers. There Gemini CLI also
// takes $NAME, as in "Bearer $TOKEN". That counts only as the last word, and if
// NAME has a value, since a password may start with a dollar sign too.
func (x *expander) expandSetting(text string) string {
	if match := bareVariable.FindStringSubmatch(text); match != nil {
		if value, ok := x.lookUp(match[2]); ok {
			return x.expand(match[1]) + value
		}
	}
	return x.expand(text)
}

func (x *expander) lookUp(name string) (string, bool) {
	name = strings.TrimPrefix(name, "env:")
	if value, ok := x.variables[name]; ok {
		return value, true
	}
	switch name {
	case "userHome":
		home, err := os.UserHomeDir()
		return home, err == nil
	case "pathSeparator", "/":
		return string(os.PathSeparator), true
	}
	if value, ok := x.own[name]; ok {
		return value, true
	}
	return os.LookupEnv(name)
}

func (x *expander) err() error {
	if x.missing == nil {
		return nil
	}
	slices.Sort(x.missing)
	names := strings.Join(slices.Compact(x.missing), ", ")
	return fmt.Errorf("there is no value for %s; set it in the environment or in ConfigOptions.Variables", names)
}
