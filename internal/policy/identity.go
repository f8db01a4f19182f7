package policy

import (
	"context"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/gotype"
	"github.com/toolbelt/toolbelt/internal/store"
)

// An identity is what makes two calls the same call.
type identity struct {
	// text is the arguments and the host's values. Stored records hold digests of it, so it must not change.
	text string
	host gotype.Fingerprint
}

func newIdentity(ctx context.Context, c *Call, purpose args.Purpose) (*identity, error) {
	text, err := c.Args.Rewrite(purpose, c.meter(ctx))
	if err != nil {
		return nil, err
	}
	id := &identity{text: text}
	if len(c.Args.Supplied) > 0 { // JSON may not show all of a host's value
		id.host = gotype.FingerprintOf(c.Args.Supplied)
		id.text += id.host.Values
	}
	return id, nil
}

// identify returns the identity by which keys and approvals know the call.
func (c *Call) identify(ctx context.Context) (id *identity, err error) {
	if c.identity == nil {
		c.identity, err = newIdentity(ctx, c, args.ToCompare)
	}
	return c.identity, err
}

// An inputDigest is an identity in a record.
type inputDigest struct {
	Identity  string `json:"identity"`
	HostTypes string `json:"hostTypes,omitempty"` // a record may lack it
}

// digest mixes in salt, so that a reader of the store who lacks that cannot test guesses at the arguments.
func (id *identity) digest(salt ...string) inputDigest {
	d := inputDigest{Identity: store.Digest(append(salt, id.text)...)}
	if id.host.Types != "" {
		d.HostTypes = store.Digest(id.host.Types)[:16]
	}
	return d
}

// matches reports whether a stored digest is that of the same input as other.
func (d inputDigest) matches(other inputDigest) bool {
	return d.Identity == other.Identity && (d.HostTypes == "" || d.HostTypes == other.HostTypes)
}

// An Origin tells apart tools that have one name and share a store, as the tools of sibling views do.
type Origin struct {
	Namespace string `json:"namespace,omitempty"` // the host's word on which tools are the same
	Registry  string `json:"registry,omitempty"`  // random, for a registry and its views
	Tool      string `json:"tool,omitempty"`      // random, for a tool that was added to a view
}

// owns reports whether a record from the origin other, which may be nil, is this
// tool's. Without a namespace, only the registry that wrote it can tell that it is not.
func (o Origin) owns(other *Origin) bool {
	switch {
	case other == nil:
		return true
	case other.Namespace != "":
		return other.Namespace == o.Namespace
	}
	return other.Registry != o.Registry || other.Tool == o.Tool && o.Namespace == ""
}

// mayShareName reports whether another tool of the same name is to be expected.
func (o Origin) mayShareName() bool { return o.Namespace != "" || o.Tool != "" }

// keys returns the two places for a record about a call with an idempotency key.
// It goes in the first, unless a namesake has taken that.
func (t *Tool) keys(ctx context.Context, kind store.Kind, key string) (first, second string) {
	byName := kind.Key(t.Name, store.Caller(ctx), key)
	if t.Origin.Namespace != "" {
		return kind.Key(t.Name, store.Caller(ctx), key, "namespace", t.Origin.Namespace), byName
	}
	return byName, kind.Key(t.Name, store.Caller(ctx), key, t.Origin.Registry, t.Origin.Tool)
}
