package temporal

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"weak"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"github.com/toolbelt/toolbelt"
)

// Register adds the tools' activities to a worker, or to a workflow environment
// of Temporal's test suite.
//
// Several registries can share a worker. Those without an [Options.Name] are told
// apart by the names of their tools. If two have the same ones, Register fails,
// and the worker refuses the calls of both.
func (t *Tools) Register(w worker.ActivityRegistry) error {
	return routerOf(w, t.options.Name).add(t)
}

// A router has the activities of all the registries that share a worker and a name.
// A worker takes each activity type only once.
type router struct {
	worker worker.ActivityRegistry
	name   string

	mu         sync.Mutex
	registered map[string]bool // the ends of the activity types
	members    []*Tools
}

// routers finds a worker's routers, which the worker itself cannot tell. The worker keeps them alive.
var routers struct {
	sync.Mutex
	all []weak.Pointer[router]
}

func routerOf(w worker.ActivityRegistry, name string) *router {
	routers.Lock()
	defer routers.Unlock()
	routers.all = slices.DeleteFunc(routers.all, func(p weak.Pointer[router]) bool { return p.Value() == nil })
	if reflect.ValueOf(w).Comparable() {
		for _, p := range routers.all {
			if r := p.Value(); r != nil && r.worker == w && r.name == name {
				return r
			}
		}
	}
	r := &router{worker: w, name: name, registered: map[string]bool{}}
	routers.all = append(routers.all, weak.Make(r))
	return r
}

var errTwins = errors.New("temporal: the worker has another registry with the same tool names, " +
	"so a call could reach the wrong one; give each its own Options.Name")

func (r *router) add(t *Tools) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.members, t) {
		r.members = append(r.members, t)
	}
	r.register(r.serve, sharedActivity)
	r.register(r.serve, afterActivity)
	r.register(r.deny, denyActivity)
	for name := range t.named {
		r.register(r.serve, toolActivity+name)
	}
	if r.memberWith(t.fingerprint) == nil {
		return errTwins
	}
	return nil
}

func (r *router) register(fn any, end string) {
	if !r.registered[end] {
		r.registered[end] = true
		r.worker.RegisterActivityWithOptions(fn, activity.RegisterOptions{Name: activityType(r.name, end)})
	}
}

// memberWith returns nil unless exactly one member has the fingerprint.
func (r *router) memberWith(fingerprint string) (found *Tools) {
	for _, t := range r.members {
		if t.fingerprint != fingerprint {
			continue
		}
		if found != nil {
			return nil
		}
		found = t
	}
	return found
}

// route returns the registry that a request is for, or nil if that is not certain.
// A registry that is alone takes every request, also from a release with other tools.
func (r *router) route(req *request) *Tools {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.members) == 1 {
		return r.members[0]
	}
	return r.memberWith(req.Registry)
}

func (r *router) serve(ctx context.Context, req request) (reply, error) {
	if t := r.route(&req); t != nil {
		return t.serve(ctx, req)
	}
	activity.GetLogger(ctx).Error("cannot tell which registry of this worker a call is for; give each its own Options.Name")
	if mayHaveRun(ctx) {
		return interrupted("The tool", req.ReadOnly), nil
	}
	return answer(toolbelt.StatusSkipped, "The tool did not run: it is being updated. Try again later."), nil
}

func (r *router) deny(ctx context.Context, req request, text string) (reply, error) {
	if t := r.route(&req); t != nil {
		return t.deny(ctx, req, text)
	}
	return lacksTool(), nil
}

// fingerprintOf is the same in every process that has tools of these names.
func fingerprintOf(specs []toolbelt.Spec) string {
	var names []string
	for _, spec := range specs {
		names = append(names, spec.Name)
	}
	slices.Sort(names)
	sum := sha256.Sum256([]byte(strings.Join(names, " ")))
	return hex.EncodeToString(sum[:8])
}
