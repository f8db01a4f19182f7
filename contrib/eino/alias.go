package eino

import (
	"slices"
	"strings"

	"github.com/toolbelt/toolbelt"
)

// prefix is what some models put before a tool's name.
const prefix = "functions."

// aliasesOf returns the other spellings of a tool's name that a node accepts. Eino
// must know them beforehand, so they are fewer than a registry takes.
func aliasesOf(spec toolbelt.Spec) []string {
	if portable := spec.PortableName(); portable != spec.Name {
		return []string{prefix + portable, prefix + spec.Name}
	}
	return []string{prefix + spec.Name}
}

func isOwnAlias(spec toolbelt.Spec, name string) bool {
	return strings.HasPrefix(name, prefix) && slices.Contains(aliasesOf(spec), name)
}

func exactName(spec toolbelt.Spec) string {
	return "a tool must be called by its exact name, here " + spec.PortableName()
}
