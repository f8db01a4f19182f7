package otel

import (
	"context"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/toolbelt/toolbelt"
)

// A collector drops a whole batch that is too large or holds invalid UTF-8, so
// outside text is bounded.
const (
	maxArgumentBytes    = 32_000
	maxDescriptionBytes = 1024
	maxCallIDBytes      = 256
)

func clip(s string, n int) string { return strings.ToValidUTF8(s[:min(n, len(s))], "") }

func startSpan(ctx context.Context, tracer trace.Tracer, tool *labels, resumed *toolbelt.Approval, start time.Time) (context.Context, trace.Span) {
	options := []trace.SpanStartOption{tool.spanAttributes, trace.WithTimestamp(start)}
	if parked := rememberedSpan(resumed); parked.IsValid() {
		options = append(options, trace.WithLinks(trace.Link{SpanContext: parked}))
	}
	return tracer.Start(ctx, tool.spanName, options...)
}

const traceparent = "traceparent"

// rememberSpan writes the span of ctx into an approval, which carries it to
// whichever process resumes the call. One that is parked again keeps its first span.
func rememberSpan(ctx context.Context, approval *toolbelt.Approval) {
	if approval.Trace != "" {
		return
	}
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	approval.Trace = carrier[traceparent]
}

// rememberedSpan is not valid if there is no approval, or its trace cannot be read.
func rememberedSpan(approval *toolbelt.Approval) trace.SpanContext {
	if approval == nil {
		return trace.SpanContext{}
	}
	carrier := propagation.MapCarrier{traceparent: approval.Trace}
	return trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), carrier))
}

// describe must not read res.Err, which may hold secrets, nor res.Name and the
// paths of repairs, which the model wrote.
func (o *Options) describe(span trace.Span, req *toolbelt.Request, res *toolbelt.Result) {
	attrs := make([]attribute.KeyValue, 0, 4)
	addText := func(key attribute.Key, text string) {
		if text != "" {
			attrs = append(attrs, key.String(text))
		}
	}
	addText(keyCallID, clip(req.CallID, maxCallIDBytes))
	addText(keyDescription, clip(req.Spec().Description, maxDescriptionBytes))
	addText(keyReference, res.Reference)
	switch {
	case isParked(res):
		attrs = append(attrs, keyParked.Bool(true))
	case res.IsError():
		addText(keyErrorType, res.Status.String())
		span.SetStatus(codes.Error, "")
	case o.RecordResults:
		addText(keyResult, res.Text)
	}
	if o.RecordArguments {
		if args := req.Args(); len(args) > maxArgumentBytes {
			attrs = append(attrs, keyArgumentBytes.Int(len(args)))
		} else {
			addText(keyArguments, string(args))
		}
	}
	if len(res.Repairs) > 0 {
		attrs = append(attrs, keyRepairs.StringSlice(repairKinds(res.Repairs)))
	}
	if res.Truncated {
		attrs = append(attrs, keyTruncated.Bool(true))
	}
	if res.Reused {
		attrs = append(attrs, keyReused.Bool(true))
	}
	span.SetAttributes(attrs...)
}

func repairKinds(repairs []toolbelt.Repair) (kinds []string) {
	for _, r := range repairs {
		if !slices.Contains(kinds, r.Kind) {
			kinds = append(kinds, r.Kind)
		}
	}
	return kinds
}
