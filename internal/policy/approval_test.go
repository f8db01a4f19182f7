package policy_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

func TestApproverStopsACall(t *testing.T) {
	fails := func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) {
		return toolbelt.Approve(), errDown
	}
	panics := func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) { panic(errDown) }
	isLate := func(ctx context.Context, _ toolbelt.Approval) (toolbelt.Decision, error) {
		<-ctx.Done()
		return toolbelt.Approve(), nil
	}
	for _, c := range []struct {
		name     string
		approver toolbelt.Option
		want     string
	}{
		{"there is none", toolbelt.Option{}, "needs approval"},
		{"it denies", deciding(toolbelt.Deny("too much")), "The reason: too much"},
		{"it gives the zero decision", deciding(toolbelt.Decision{}), "was denied."},
		{"it fails", toolbelt.Approver(fails), "an internal error"},
		{"it panics", toolbelt.Approver(panics), "reference"},
		{"it approves too late", toolbelt.Approver(isLate), "refund did not run: nobody approved it in time."},
	} {
		runCase(t, c.name, func(t *testing.T) {
			var r refunds
			res := r.tool(c.approver).Call(as(t, "ann"), `{"amount":51}`)
			assert.Contains(t, res.Text, c.want)
			assert.NotContains(t, res.Text, "store-7")
			assert.False(t, res.Status.Ran())
			assert.Empty(t, r.ran)
		})
	}
}

func TestACallOutsideTheRuleNeedsNoApprover(t *testing.T) {
	assert.Equal(t, toolbelt.StatusOK, new(refunds).tool().Call(as(t, "ann"), `{"amount":50}`).Status)
}

func TestApproverSeesWhatWillRun(t *testing.T) {
	meddle := toolbelt.Use(func(next toolbelt.Handler) toolbelt.Handler {
		return func(ctx context.Context, req *toolbelt.Request) toolbelt.Result {
			req.Input().(refundArgs).Notes[0] = "changed"
			return next(ctx, req)
		}
	})
	var seen toolbelt.Approval
	approver := toolbelt.Approver(func(_ context.Context, a toolbelt.Approval) (toolbelt.Decision, error) {
		seen = a
		return toolbelt.Approve(), nil
	})
	var r refunds
	r.tool(meddle, approver).Call(as(t, "ann"), "{card:'4111', notes:'a\u202eb', Amount:'60'}")
	assert.Equal(t, `{"amount":60,"currency":"EUR","notes":["a\u202eb"],"card":"[redacted]","tenant_id":"t1"}`, string(seen.Args))
	assert.Equal(t, "ann", seen.Caller)
	assert.Equal(t, []refundArgs{{60, "EUR", []string{"a\u202eb"}, "4111", "t1"}}, r.ran)
}

func TestASecretCannotHideOtherArguments(t *testing.T) {
	for name, args := range map[string]string{
		"a number":       `{"amount":900,"card":"900"}`,
		"part of a text": `{"amount":60,"notes":["to a.example"],"card":".example"}`,
		"a field's name": `{"amount":60,"card":"amount"}`,
	} {
		t.Run(name, func(t *testing.T) {
			var r refunds
			assert.Equal(t, toolbelt.StatusInvalid, r.tool(deciding(toolbelt.Approve())).Call(as(t, "ann"), args).Status)
			assert.Empty(t, r.ran)
		})
	}
}

func TestMistakesInApprovalRules(t *testing.T) {
	assert.ErrorContains(t, named("job", hang, toolbelt.NeedsApprovalIf(func(Paging) bool { return true })).Err(), "input is")
	assert.ErrorContains(t, named("job", hang, toolbelt.ReadOnly(), toolbelt.Destructive()).Err(), "both")
}

// A parkedRefund is an approval in a store, which each process opens afresh.
type parkedRefund struct {
	refunds
	t        *testing.T
	store    *spyStore
	approval toolbelt.Approval
}

// parkRefund parks a call of ann's, and passes its approval through JSON.
func parkRefund(t *testing.T) *parkedRefund {
	p := &parkedRefund{t: t, store: newSpyStore()}
	res := p.process().Call(as(t, "ann"), callOf("refund", `{"amount":60,"card":"4111-1111","notes":["<b>"]}`))
	require.Equal(t, toolbelt.StatusNeedsApproval, res.Status, res.Text)
	text, err := json.MarshalIndent(res.Parked, "", " ")
	require.NoError(t, err)
	require.NotContains(t, string(text), "4111-1111")
	require.NoError(t, json.Unmarshal(text, &p.approval))
	return p
}

func (p *parkedRefund) process(opts ...toolbelt.Option) *toolbelt.Registry {
	defaults := with(toolbelt.UseStore(p.store), parking, toolbelt.ApprovalLifetime(time.Hour))
	return registry(p.t, defaults, p.tool(opts...), named("other", constant("ran"), toolbelt.Destructive()))
}

func (p *parkedRefund) approve(ctx context.Context) toolbelt.Result {
	return p.process().Resume(ctx, p.approval, toolbelt.Approve())
}

func TestAnAlteredApprovalIsVoid(t *testing.T) {
	for name, alter := range map[string]func(*toolbelt.Approval){
		"arguments": func(a *toolbelt.Approval) { a.Args = bytes.Replace(a.Args, []byte("60"), []byte("6"), 1) },
		"tool":      func(a *toolbelt.Approval) { a.Tool = "other" },
		"expiry":    func(a *toolbelt.Approval) { a.Expires = a.Expires.Add(time.Hour) },
		"id":        func(a *toolbelt.Approval) { a.ID = "guess" },
		"label":     func(a *toolbelt.Approval) { a.Label = "anyone" },
		"version":   func(a *toolbelt.Approval) { a.Version++ },
	} {
		t.Run(name, func(t *testing.T) {
			p := parkRefund(t)
			forged := p.approval
			alter(&forged)
			assert.False(t, p.process().Resume(as(t, "ann"), forged, toolbelt.Approve()).Status.Ran())
			assert.Empty(t, p.ran)
			assert.Equal(t, toolbelt.StatusOK, p.approve(as(t, "ann")).Status, "the real one still works")
		})
	}
}

func TestParkedApproval(t *testing.T) {
	runCase(t, "the store lacks its id", func(t *testing.T) {
		p := parkRefund(t)
		assert.NotContains(t, fmt.Sprint(p.store.records()), p.approval.ID)
	})
	runCase(t, "it runs once however many resume it", func(t *testing.T) {
		p := parkRefund(t)
		atOnce(50, func() { assert.Equal(t, "c1", p.approve(as(t, "ann")).CallID) })
		assert.Equal(t, []refundArgs{{60, "EUR", []string{"<b>"}, "4111-1111", "t1"}}, p.ran)
	})
	runCase(t, "it is for its caller and its host values", func(t *testing.T) {
		p := parkRefund(t)
		assert.Equal(t, toolbelt.StatusDenied, p.approve(as(t, "bob")).Status)
		assert.Equal(t, toolbelt.StatusDenied, p.approve(inTenant(as(t, "ann"), "t2")).Status)
		p.approval.Caller = "bob"
		assert.Equal(t, toolbelt.StatusDenied, p.approve(as(t, "bob")).Status)
		assert.Empty(t, p.ran)
	})
	runCase(t, "a denial is final", func(t *testing.T) {
		p := parkRefund(t)
		assert.Contains(t, p.process().Resume(as(t, "ann"), p.approval, toolbelt.Deny("no receipt")).Text, "no receipt")
		assert.Contains(t, p.approve(as(t, "ann")).Text, "answered already")
		assert.Empty(t, p.ran)
	})
	runCase(t, "it expires", func(t *testing.T) {
		p := parkRefund(t)
		time.Sleep(time.Hour)
		assert.Contains(t, p.approve(as(t, "ann")).Text, "expired")
		assert.Empty(t, p.ran)
	})
}

func TestAnApprovalIsNotUsedUpWithoutARun(t *testing.T) {
	runCase(t, "the store is down", func(t *testing.T) {
		p := parkRefund(t)
		p.store.down.Store(true)
		assert.Equal(t, toolbelt.StatusSkipped, p.approve(as(t, "ann")).Status)
		assert.Equal(t, toolbelt.StatusSkipped, p.process().Call(as(t, "ann"), callOf("refund", `{"amount":60}`)).Status)
		p.store.down.Store(false)
		assert.Equal(t, toolbelt.StatusOK, p.approve(as(t, "ann")).Status)
	})
	runCase(t, "the store's reply is lost", func(t *testing.T) {
		p := parkRefund(t)
		p.store.loseReplies.Store(1)
		res := p.approve(as(t, "ann"))
		assert.Equal(t, toolbelt.StatusSkipped, res.Status)
		assert.NotNil(t, res.Parked)
		assert.Equal(t, toolbelt.StatusOK, p.approve(as(t, "ann")).Status)
		assert.Len(t, p.ran, 1)
	})
	runCase(t, "a limit stops the call", func(t *testing.T) {
		p := parkRefund(t)
		reg := p.process(toolbelt.RateLimit(1, time.Minute, toolbelt.Shared))
		reg.Call(as(t, "ann"), callOf("refund", `{"amount":1}`))
		res := reg.Resume(as(t, "ann"), p.approval, toolbelt.Approve())
		require.Equal(t, toolbelt.StatusLimited, res.Status)
		time.Sleep(res.RetryAfter)
		assert.Equal(t, toolbelt.StatusOK, reg.Resume(as(t, "ann"), *res.Parked, toolbelt.Approve()).Status)
	})
	runCase(t, "its key cannot be claimed", func(t *testing.T) {
		store := newSpyStore()
		reg := registry(t, with(toolbelt.UseStore(store), parking), named("wipe", constant(1), toolbelt.Destructive()))
		approval := reg.Call(t.Context(), keyed("wipe", "{}", "k")).Parked
		store.loseReplies.Store(1)
		again := reg.Resume(t.Context(), *approval, toolbelt.Approve()).Parked
		require.NotNil(t, again)
		assert.Equal(t, toolbelt.StatusOK, reg.Resume(t.Context(), *again, toolbelt.Approve()).Status)
	})
	runCase(t, "the tool says that it did nothing", func(t *testing.T) {
		err := toolbelt.ErrNotRun
		reg := registry(t, with(parking), named("wipe", func(context.Context) (any, error) { return 1, err }, toolbelt.Destructive()))
		approval := reg.Call(t.Context(), callTo("wipe")).Parked
		assert.Equal(t, toolbelt.StatusSkipped, reg.Resume(t.Context(), *approval, toolbelt.Approve()).Status)
		err = nil
		assert.Equal(t, toolbelt.StatusOK, reg.Resume(t.Context(), *approval, toolbelt.Approve()).Status)
	})
}

func TestResumeKeepsVisibilityAndMiddleware(t *testing.T) {
	built := 0
	visible := true
	count := func(next toolbelt.Handler) toolbelt.Handler {
		built++
		return next
	}
	tool := named("wipe", constant(1), toolbelt.Destructive(), toolbelt.Use(count), toolbelt.VisibleIf(func(context.Context) bool { return visible }))
	reg := registry(t, with(parking), tool)
	approval := reg.Call(t.Context(), callTo("wipe")).Parked

	visible = false
	assert.Equal(t, toolbelt.StatusUnknownTool, reg.Resume(t.Context(), *approval, toolbelt.Approve()).Status)
	visible = true
	assert.Equal(t, toolbelt.StatusOK, reg.Resume(t.Context(), *approval, toolbelt.Approve()).Status)
	assert.Equal(t, 1, built)
}

func TestOneKeyHasOneApproval(t *testing.T) {
	call := keyed("refund", `{"amount":60}`, "k\xff")
	parkTwice := func(t *testing.T, r *refunds) (reg *toolbelt.Registry, first, second toolbelt.Approval) {
		reg = registry(t, with(parking), r.tool())
		first = *reg.Call(as(t, "ann"), call).Parked
		second = *reg.Call(as(t, "ann"), call).Parked
		require.Equal(t, first, second)
		return reg, first, second
	}
	t.Run("approved", func(t *testing.T) {
		var r refunds
		reg, first, second := parkTwice(t, &r)
		assert.False(t, reg.Resume(as(t, "ann"), first, toolbelt.Approve()).Reused)
		assert.Contains(t, reg.Resume(as(t, "ann"), second, toolbelt.Approve()).Text, "answered already")
		assert.True(t, reg.Call(as(t, "ann"), call).Reused)
		assert.Len(t, r.ran, 1)
	})
	t.Run("denied", func(t *testing.T) {
		var r refunds
		reg, first, second := parkTwice(t, &r)
		reg.Resume(as(t, "ann"), first, toolbelt.Deny(""))
		assert.Equal(t, toolbelt.StatusDenied, reg.Resume(as(t, "ann"), second, toolbelt.Approve()).Status)
		assert.Empty(t, r.ran)
		assert.NotEqual(t, first.ID, reg.Call(as(t, "ann"), call).Parked.ID, "a later repeat asks afresh")
	})
	t.Run("repeated with other arguments", func(t *testing.T) {
		reg, _, _ := parkTwice(t, new(refunds))
		assert.Contains(t, reg.Call(as(t, "ann"), keyed("refund", `{"amount":70}`, call.IdempotencyKey)).Text, "other arguments")
	})
}

func TestNamesakesShareNoApprovalOrKey(t *testing.T) {
	for _, c := range []struct {
		name          string
		first, second toolbelt.Option
		areOneTool    bool
	}{
		{name: "tools of sibling views"},
		{name: "two namespaces", first: toolbelt.Namespace("a"), second: toolbelt.Namespace("b")},
		{name: "one namespace", first: toolbelt.Namespace("a"), second: toolbelt.Namespace("a"), areOneTool: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			reg := registry(t, with(parking))
			first := viewWith(t, reg, named("wipe", constant("first"), toolbelt.Destructive(), c.first))
			second := viewWith(t, reg, named("wipe", constant("second"), toolbelt.Destructive(), c.second))

			approval := first.Call(t.Context(), callTo("wipe")).Parked
			assert.Equal(t, c.areOneTool, second.Resume(t.Context(), *approval, toolbelt.Approve()).Status.Ran())

			call := keyed("wipe", "{}", "k")
			approval = first.Call(t.Context(), call).Parked
			assert.Equal(t, c.areOneTool, second.Call(t.Context(), call).Parked.ID == approval.ID)
			first.Resume(t.Context(), *approval, toolbelt.Approve())
			assert.Equal(t, c.areOneTool, second.Call(t.Context(), call).Reused)
			assert.Equal(t, "first", first.Call(t.Context(), call).Text)
		})
	}
}
