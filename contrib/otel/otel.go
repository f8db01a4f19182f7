// Package otel reports tool calls to OpenTelemetry, as spans and metrics that
// follow the GenAI semantic conventions for tool execution.
//
// A call's private error is never recorded. Its span has the reference under
// which [toolbelt.Logger] has it.
package otel

import (
	"context"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/toolbelt/toolbelt"
)

// Options configures [Instrument]. The zero value uses the global providers and
// records no arguments or results.
type Options struct {
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider

	// RecordArguments puts arguments that passed their check in the span, as
	// [toolbelt.Request.Args] shows them, with secrets masked. Over 32,000
	// bytes, only their size is recorded.
	RecordArguments bool

	// RecordResults puts the text of a successful result in the span.
	RecordResults bool
}

const scope = "github.com/toolbelt/toolbelt/contrib/otel"

// Names from the GenAI conventions, which the semconv packages do not have.
const (
	keyOperation   attribute.Key = "gen_ai.operation.name"
	keyTool        attribute.Key = "gen_ai.tool.name"
	keyToolType    attribute.Key = "gen_ai.tool.type"
	keyDescription attribute.Key = "gen_ai.tool.description"
	keyCallID      attribute.Key = "gen_ai.tool.call.id"
	keyArguments   attribute.Key = "gen_ai.tool.call.arguments"
	keyResult      attribute.Key = "gen_ai.tool.call.result"
	keyErrorType   attribute.Key = "error.type"

	operation = "execute_tool"
	toolType  = "function"
	otherTool = "_OTHER" // stands for every name that the model made up
)

const (
	keyReference     attribute.Key = "toolbelt.reference"
	keyRepairs       attribute.Key = "toolbelt.repairs"
	keyRepairKind    attribute.Key = "toolbelt.repair.kind"
	keyTruncated     attribute.Key = "toolbelt.truncated"
	keyReused        attribute.Key = "toolbelt.reused"
	keyParked        attribute.Key = "toolbelt.parked"
	keyArgumentBytes attribute.Key = "toolbelt.arguments.size"
)

// Instrument returns the option, for a registry or one tool, that reports each
// call, refused ones too. Run's context has the call's span. The span of a
// [toolbelt.Registry.Resume] links to that of the call that was parked.
func Instrument(o Options) toolbelt.Option {
	if o.TracerProvider == nil {
		o.TracerProvider = otel.GetTracerProvider()
	}
	if o.MeterProvider == nil {
		o.MeterProvider = otel.GetMeterProvider()
	}
	tracer := o.TracerProvider.Tracer(scope)
	meters := newMeters(o.MeterProvider.Meter(scope))
	labels := new(labelCache)
	return toolbelt.Observe(func(ctx context.Context, req *toolbelt.Request) (context.Context, func(toolbelt.Result)) {
		start := time.Now()
		tool := labels.of(req.Tool)
		ctx, span := startSpan(ctx, tracer, tool, req.Resumed(), start)
		return ctx, func(res toolbelt.Result) {
			end := time.Now()
			if isParked(&res) {
				rememberSpan(ctx, res.Parked)
			}
			if span.IsRecording() {
				o.describe(span, req, &res)
			}
			if res.Late { // its call has been counted
				span.SetAttributes(attribute.Bool("toolbelt.late", true))
				span.End(trace.WithTimestamp(end))
				return
			}
			span.End(trace.WithTimestamp(end))
			meters.record(ctx, tool, &res, end.Sub(start))
		}
	})
}

// isParked reports whether a call waits for a decision, which is not an error. A
// call that needs approval and has nobody to give it is one, and so is an approved
// call that could not start.
func isParked(res *toolbelt.Result) bool {
	return res.Status == toolbelt.StatusNeedsApproval && res.Parked != nil
}
