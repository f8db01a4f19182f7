package config

import (
	"encoding/json"
	"errors"
	"path"
	"slices"
)

// A selection is how Gemini CLI and its forks turn servers on and off: by lists
// of names or patterns, apart from the servers themselves.
type selection struct {
	allowed  []string // nil for all
	excluded []string
}

func readSelection(text []byte) (selection, error) {
	var file struct {
		MCP struct {
			Allowed  []string `json:"allowed"`
			Excluded []string `json:"excluded"`
		} `json:"mcp"`
		OlderAllowed  []string `json:"allowMCPServers"`
		OlderExcluded []string `json:"excludeMCPServers"`
	}
	if json.Unmarshal(text, &file) != nil {
		return selection{}, errors.New("its allowed and excluded servers must be lists of names")
	}
	s := selection{allowed: file.MCP.Allowed, excluded: slices.Concat(file.MCP.Excluded, file.OlderExcluded)}
	if s.allowed == nil {
		s.allowed = file.OlderAllowed
	}
	return s, nil
}

func (s selection) has(server string) bool {
	matches := func(pattern string) bool {
		ok, _ := path.Match(pattern, server) // a malformed pattern is only a name
		return ok || pattern == server
	}
	return (s.allowed == nil || slices.ContainsFunc(s.allowed, matches)) && !slices.ContainsFunc(s.excluded, matches)
}
