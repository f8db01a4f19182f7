package catalog

import "context"

// Filter returns a view with only the named tools if keep is set, and otherwise without them.
func (c *Catalog[T]) Filter(names []string, keep bool) (*Catalog[T], error) {
	tools, err := c.Snapshot().Named(names)
	if err != nil {
		return nil, err
	}
	named := portableNames(tools)
	admits := func(t *Tool[T]) bool { return t.Pinned || named[t.Portable] == keep }
	return &Catalog[T]{parent: c, loads: c.loads, admits: admits}, nil
}

// For returns the view that also lists the tools whose rules accept ctx.
func (c *Catalog[T]) For(ctx context.Context) *Catalog[T] {
	return &Catalog[T]{parent: c, loads: c.loads, admits: func(*Tool[T]) bool { return true }, viewer: ctx}
}

// inherits reports whether a view has its parent's tool t. It needs the lock.
func (c *Catalog[T]) inherits(t *Tool[T]) bool {
	return c.admits(t) && !c.removed[t.Portable] && c.ownNames[t.Portable] == nil
}
