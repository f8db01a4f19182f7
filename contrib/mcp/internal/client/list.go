package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

const maxTools = 10_000 // and pages

type page struct {
	ResultType string            `json:"resultType"`
	Tools      []json.RawMessage `json:"tools"`
	NextCursor *string           `json:"nextCursor"`
}

// List returns the definitions of the tools on all pages, each still to be decoded.
func (c *Conn) List(ctx context.Context) ([]json.RawMessage, error) {
	select {
	case <-c.stale: // this listing has the changes so far
	default:
	}
	if capabilities := c.session.InitializeResult().Capabilities; capabilities != nil && capabilities.Tools == nil {
		return nil, nil
	}
	var definitions []json.RawMessage
	var cursor *string
	followed := map[string]bool{}
	listed := map[string]bool{}
	for range maxTools {
		page, failure := c.listPage(ctx, cursor)

		// An empty cursor is a cursor. But many servers write one on their last
		// page, and then refuse it or start again.
		mayBePastEnd := cursor != nil && *cursor == ""
		if failure != nil && mayBePastEnd && failure.Server != nil {
			return definitions, nil
		}
		if failure != nil {
			return nil, failure.Err
		}
		// Only a page on either side of a cursor needs its names read.
		hasNewTools := (cursor != nil || page.NextCursor != nil) && addNames(listed, page.Tools)
		onlyLeadsOn := len(page.Tools) == 0 && page.NextCursor != nil && *page.NextCursor != ""
		if mayBePastEnd && !hasNewTools && !onlyLeadsOn {
			return definitions, nil
		}

		definitions = append(definitions, page.Tools...)
		cursor = page.NextCursor
		switch {
		case len(definitions) > maxTools:
			return nil, fmt.Errorf("it has more than %d tools", maxTools)
		case cursor == nil:
			return definitions, nil
		case *cursor != "" && followed[*cursor]:
			return nil, errors.New("its pages go round in a loop")
		}
		followed[*cursor] = true
	}
	return nil, fmt.Errorf("it has more than %d pages", maxTools)
}

func (c *Conn) listPage(ctx context.Context, cursor *string) (page, *Failure) {
	data, failure := c.Send(ctx, Request{Method: ListTools, Params: Params{Cursor: cursor}})
	if failure != nil {
		return page{}, failure
	}
	var p page
	if err := json.Unmarshal(data, &p); err != nil {
		return page{}, &Failure{Err: err}
	}
	if p.ResultType != "" && p.ResultType != "complete" {
		return page{}, &Failure{Err: fmt.Errorf("the result has the unknown type %.40q", p.ResultType)}
	}
	return p, nil
}

// addNames adds the names of tools to a set, and reports whether any was new.
func addNames(names map[string]bool, tools []json.RawMessage) bool {
	before := len(names)
	for _, definition := range tools {
		var tool struct{ Name string }
		_ = json.Unmarshal(definition, &tool) // the importer reports a malformed one
		names[tool.Name] = true
	}
	return len(names) > before
}
