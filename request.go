package toolbelt

import (
	"context"
	"encoding/json"
	"slices"
	"sync/atomic"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/policy"
	"github.com/toolbelt/toolbelt/internal/store"
)

// A Request is one call on its way to a tool, as middleware and observers see
// it. Changing its fields does not change what runs.
type Request struct {
	CallID string
	Tool   string // the name in the registry; empty if there is no such tool

	tool   *binding
	parent context.Context
	rare   *rareFields

	passed bool   // the arguments have, so args and input are set and will not change
	args   string // after any repair
	input  any    // a pointer to the input
}

// rareFields holds state that most calls never set. Those calls share one
// read-only copy, which keeps a Request small.
type rareFields struct {
	voice      answer.Voice // it has the call's secrets
	key        string       // the idempotency key
	keyWasRead *atomic.Bool // set with key
	origin     string       // of the Call
	ticket     *policy.Ticket
	batch      *policy.Batch
	turnKey    string
	isInTurn   bool
	job        *policy.Job
	supplied   []any
	repairs    []Repair
	spent      time.Duration // on checking
	passage    *passage      // set for a call with middleware
}

// A passage is what has happened inside a call's middleware, which may call next
// any number of times, and on any goroutine.
type passage struct {
	runs        atomic.Int32                   // the times that the tool may have run
	interrupted atomic.Pointer[answer.Outcome] // the latest whose run goes on
	caller      atomic.Pointer[string]         // with which it went on to the policies
}

// newRequestWith returns a request with room for its input, in one allocation.
func newRequestWith[In any]() *Request {
	both := new(struct {
		Request
		in In
	})
	both.input = &both.in
	return &both.Request
}

// start fills in a new request, and returns the context that carries it.
func (r *Request) start(ctx context.Context, b *binding, c *Call, how *arrival) context.Context {
	r.CallID, r.Tool = c.ID, b.spec.Name
	r.tool = b
	r.parent = ctx
	r.rare = &b.common
	if c.IdempotencyKey != "" && !b.isSearch { // a stored answer would load nothing
		r.own().key = c.IdempotencyKey
		r.own().keyWasRead = new(atomic.Bool)
		r.own().isInTurn = how != nil && how.isInTurn
	}
	if c.Origin != "" {
		r.own().origin = c.Origin
	}
	if how != nil && how.ticket != nil {
		r.own().ticket = how.ticket
	}
	if how != nil && how.batch != nil {
		r.own().batch = how.batch
		r.own().turnKey = how.turnKey
	}
	if how != nil && how.nameRepaired {
		r.own().repairs = []Repair{{Kind: args.ToolName}}
	}
	return (*callContext)(r)
}

// own returns rare fields that r may change.
func (r *Request) own() *rareFields {
	if r.rare == &r.tool.common {
		r.rare = new(r.tool.common)
	}
	return r.rare
}

func (r *Request) voice() *answer.Voice { return &r.rare.voice }

func (r *Request) checked() args.Checked {
	return args.Checked{Gate: &r.tool.gate, Text: r.args, Supplied: r.rare.supplied, Secrets: r.voice().Secrets}
}

// Spec returns the tool's spec.
func (r *Request) Spec() Spec {
	if r.tool == nil {
		return Spec{}
	}
	return r.tool.spec.clone()
}

// Input returns a copy of the input as it was checked, whatever Run has done to
// its own: the tool's In, or a json.RawMessage for a [Dynamic] tool. It is nil if
// the arguments have not passed.
func (r *Request) Input() any {
	if !r.passed {
		return nil
	}
	input, err := r.tool.copyOf(r.input)
	if err != nil { // where a hook can look during the run, Run has a copy, so this one is unchanged
		input = r.input
	}
	return r.tool.inputValue(input)
}

// Args returns the arguments as the tool gets them, in a form that is safe to
// show or record: with repairs, defaults and supplied values in, secrets masked
// and invisible characters escaped. It is nil if they have not passed.
func (r *Request) Args() json.RawMessage {
	if !r.passed {
		return nil
	}
	shown, err := r.checked().Show(new(deadline.Meter))
	if err != nil {
		return nil
	}
	return json.RawMessage(shown.JSON)
}

// Resumed returns the approval that [Registry.Resume] was given for this call,
// or nil for any other call.
func (r *Request) Resumed() *Approval {
	if r.rare == nil || r.rare.ticket == nil {
		return nil
	}
	return new(Approval(r.rare.ticket.Approval))
}

// A Handler answers a request whose arguments have passed.
type Handler func(ctx context.Context, req *Request) Result

// Middleware wraps a [Handler]. It may answer without calling next: a Result
// with only Value or Err set is given its text as if Run had returned that. What
// it returns is held to the same promises as any Result.
//
// A call meets the middleware of the registry, then that of the tool, and then
// the policies, in the order that docs/policies.md gives.
type Middleware func(next Handler) Handler

// Use adds middleware; the first is the outermost.
//
// It goes on a tool or a registry, and both count.
func Use(middleware ...Middleware) Option {
	if slices.ContainsFunc(middleware, func(m Middleware) bool { return m == nil }) {
		return mistaken("Use", errNil)
	}
	return setting("Use", func(s *settings) { s.middleware = append(s.middleware, middleware...) })
}

type contextKey int

const (
	requestKey contextKey = iota
	progressKey
	viewKey
)

// A callContext is a request as the context that carries it, which saves an allocation.
type callContext Request

func (c *callContext) Deadline() (time.Time, bool) { return c.parent.Deadline() }
func (c *callContext) Done() <-chan struct{}       { return c.parent.Done() }
func (c *callContext) Err() error                  { return c.parent.Err() }

func (c *callContext) Value(key any) any {
	if key == requestKey {
		return (*Request)(c)
	}
	return c.parent.Value(key)
}

// String keeps a printed context from showing the call's arguments.
func (c *callContext) String() string { return "toolbelt call to " + c.tool.spec.Name }

// WithCaller says on whose behalf calls are made, such as a user's id.
// Approvals, idempotency keys, pages and [PerCaller] policies belong to it.
func WithCaller(ctx context.Context, caller string) context.Context {
	return store.WithCaller(ctx, caller)
}

// Caller returns what [WithCaller] set, or "".
func Caller(ctx context.Context) string { return store.Caller(ctx) }

// WithRun names the agent's run, the span over which [MaxUses] counts.
func WithRun(ctx context.Context, id string) context.Context { return policy.WithRun(ctx, id) }

// CallID returns the id of the call that ctx belongs to, or "".
func CallID(ctx context.Context) string {
	if req, ok := ctx.Value(requestKey).(*Request); ok {
		return req.CallID
	}
	return ""
}

// Progress is how far a tool has got.
type Progress struct {
	Done, Total float64 // Total is 0 when unknown
	Message     string
}

// WithProgress has listen called with what tools report under ctx. The context
// that it gets is the tool's, so [CallID] says which call is reporting. It may
// be called from several goroutines at once.
func WithProgress(ctx context.Context, listen func(context.Context, Progress)) context.Context {
	return context.WithValue(ctx, progressKey, listen)
}

// ReportProgress tells the host, if it listens and is still waiting, how far Run has got.
func ReportProgress(ctx context.Context, p Progress) {
	listen, _ := ctx.Value(progressKey).(func(context.Context, Progress))
	if listen == nil || ctx.Err() != nil || policy.CallerHasLeft(ctx) {
		return
	}
	req, isInCall := ctx.Value(requestKey).(*Request)
	for isInCall { // a tool may call another, and hand it a secret
		p.Message, _ = req.voice().Safe(p.Message)
		req, isInCall = req.parent.Value(requestKey).(*Request)
	}
	listen(ctx, p)
}

// PartialArgs shows a call's arguments while they stream in. It is for display
// only: it checks nothing, and nothing in this package will run its fields.
// The zero value is ready. It is not safe for concurrent use.
type PartialArgs struct {
	reader jsonx.Partial
	size   int
}

// Add takes the next fragment of the argument text. A stream costs time linear
// in its length, even if Fields is called after every fragment. Text past the
// default limits on size and depth, or past a syntax error, is ignored.
func (p *PartialArgs) Add(fragment string) {
	p.size += len(fragment)
	if p.size <= defaults.maxArgBytes {
		p.reader.Add(fragment, defaults.maxArgDepth)
	}
}

// Fields returns the arguments so far. A string appears as it grows, and a
// number once it has ended. The map is not a copy: do not change it, and read
// it before the next Add.
func (p *PartialArgs) Fields() map[string]any { return p.reader.Fields() }
