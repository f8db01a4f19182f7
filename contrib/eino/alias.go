package eino

import (
	"context"
	"slices"
	"strings"

	"github.com/cloudwego/eino/compose"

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

// addAliases lets the model call each tool by its aliases.
//
// Eino hands middleware the name as the model wrote it, so an alias would get
// past a host's rule about a tool. The first middleware therefore puts the exact
// name back. If the host has taken that one out, a call by an alias is refused.
func addAliases(c *compose.ToolsNodeConfig, specs []toolbelt.Spec) {
	exact := exactNames{}
	c.ToolAliases = map[string]compose.ToolAliasConfig{}
	for _, spec := range specs {
		c.ToolAliases[spec.PortableName()] = compose.ToolAliasConfig{NameAliases: aliasesOf(spec)}
		for _, alias := range aliasesOf(spec) {
			exact[alias] = spec.PortableName()
		}
	}
	c.ToolCallMiddlewares = []compose.ToolMiddleware{{
		Invokable: func(next compose.InvokableToolEndpoint) compose.InvokableToolEndpoint {
			return func(ctx context.Context, in *compose.ToolInput) (*compose.ToolOutput, error) {
				return next(exact.rename(ctx, in))
			}
		},
		EnhancedInvokable: func(next compose.EnhancedInvokableToolEndpoint) compose.EnhancedInvokableToolEndpoint {
			return func(ctx context.Context, in *compose.ToolInput) (*compose.EnhancedInvokableToolOutput, error) {
				return next(exact.rename(ctx, in))
			}
		},
	}}
}

// exactNames has the portable name for each alias.
type exactNames map[string]string

type renamedKey struct{}

func (e exactNames) rename(ctx context.Context, in *compose.ToolInput) (context.Context, *compose.ToolInput) {
	name, isAlias := e[in.Name]
	if !isAlias {
		return ctx, in
	}
	renamed := *in
	renamed.Name = name
	return context.WithValue(ctx, renamedKey{}, in.CallID), &renamed
}

func wasRenamed(ctx context.Context, callID string) bool { return ctx.Value(renamedKey{}) == callID }
