// Package temporal runs a registry's tools as Temporal activities, for workflows
// to call. A tool's timeout and retry policy come from its [toolbelt.Spec], its
// progress is its heartbeat, and a call that needs approval waits in its workflow.
//
// [New] wraps a registry, and [Tools.Register] puts it on a worker. A workflow calls
// [Tools.Start], and then makes its calls with the [Session]. A reviewer, in any
// process, lists approvals with [Pending] and answers them with [Decide].
//
// A workflow's history holds the arguments as the model sent them, and the text
// and media of results. It never holds a private error, or any Value but that of a
// [toolbelt.Answer]. A tool with secret arguments needs [Options.EncryptedPayloads].
package temporal

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/toolbelt/toolbelt"
)

// Options configures [New]. A zero field has its default.
type Options struct {
	// Name tells apart the registries of one worker or task queue, also while their
	// tools change. Their activity types start with "toolbelt/NAME." in place of
	// "toolbelt.". It has letters, digits, _ and -, and must stay the same while
	// workflows are running.
	Name string

	// EncryptedPayloads says that the Temporal client has a codec that encrypts
	// payloads. Without it, a tool whose input can hold a secret is refused.
	EncryptedPayloads bool

	// MaxAttempts bounds the tries of a read-only or idempotent tool; the
	// default is 3. Any other tool is tried once.
	MaxAttempts int32

	// HeartbeatTimeout is how long a dead worker goes unnoticed; the default is
	// 30 seconds. A live one beats whether or not its tool reports progress.
	HeartbeatTimeout time.Duration

	// MaxPayloadBytes bounds a call and its result, as JSON. The default of
	// 2,000,000 is just under the size at which a server refuses them.
	MaxPayloadBytes int
}

// Tools is a registry as workers and workflows use it.
type Tools struct {
	registry *toolbelt.Registry
	options  Options
	named    map[string]bool // the tools with an activity type of their own

	fingerprint string // tells it from other registries on a worker
}

// New returns the tools of reg. Those that it lists now have the activity type
// "toolbelt.tool.NAME". Calls to any other, such as one that is added later or
// visible only to some callers, share "toolbelt.call". A view from
// [toolbelt.Registry.OnDemand] is refused.
func New(reg *toolbelt.Registry, o Options) (*Tools, error) {
	switch {
	case reg == nil:
		return nil, errors.New("temporal: the registry is nil")
	case o.MaxAttempts < 0 || o.HeartbeatTimeout < 0 || o.MaxPayloadBytes < 0:
		return nil, errors.New("temporal: an option is negative")
	case !validName.MatchString(o.Name):
		return nil, fmt.Errorf("temporal: the name %q may have only letters, digits, _ and -", o.Name)
	}
	t := &Tools{registry: reg, named: map[string]bool{}, options: Options{
		EncryptedPayloads: o.EncryptedPayloads,
		Name:              o.Name,
		MaxAttempts:       cmp.Or(o.MaxAttempts, 3),
		HeartbeatTimeout:  cmp.Or(o.HeartbeatTimeout, 30*time.Second),
		MaxPayloadBytes:   cmp.Or(o.MaxPayloadBytes, 2_000_000),
	}}
	all := slices.Concat(reg.Specs(), reg.Unlisted())
	t.fingerprint = fingerprintOf(all)
	for _, spec := range all {
		if spec.Deferred != nil {
			return nil, errOnDemand
		}
		if t.wouldExpose(spec) {
			return nil, fmt.Errorf("temporal: tool %q: %w", spec.Name, errSecrets)
		}
		if spec.CountsInMemory {
			return nil, fmt.Errorf("temporal: tool %q: MaxUses would count on each worker alone, and forget when it stops; "+
				"give the workers a shared store with UseStore", spec.Name)
		}
	}
	for _, spec := range reg.Specs() {
		t.named[spec.Name] = true
	}
	return t, nil
}

var errOnDemand = errors.New("temporal: a view from OnDemand keeps what one conversation has loaded in one process, " +
	"so workflows and workers cannot share it; give New the whole registry, and choose the tools to show with Search")

var errSecrets = errors.New("its secret arguments would be in the workflow's history in clear; " +
	"give the Temporal client a codec that encrypts payloads, and set Options.EncryptedPayloads")

func (t *Tools) wouldExpose(spec toolbelt.Spec) bool {
	return spec.HasSecrets && !t.options.EncryptedPayloads
}

var validName = regexp.MustCompile(`^[A-Za-z0-9_-]*$`)

// The ends of the activity types.
const (
	toolActivity   = "tool."
	sharedActivity = "call"
	denyActivity   = "deny"

	// afterActivity is for a call that follows one that did not succeed. A
	// worker of a release that would ignore that lacks the type.
	afterActivity = "after"
)

func activityType(name, end string) string {
	if name == "" {
		return "toolbelt." + end
	}
	return "toolbelt/" + name + "." + end
}
