package otel

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"github.com/toolbelt/toolbelt"
)

type meters struct {
	duration                               metric.Float64Histogram
	repairs, refusals, truncations, reuses metric.Int64Counter
}

func newMeters(meter metric.Meter) *meters {
	duration, failure := meter.Float64Histogram("gen_ai.execute_tool.duration",
		metric.WithUnit("s"), metric.WithDescription("The duration of a single tool execution."),
		metric.WithExplicitBucketBoundaries(0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 1.28, 2.56, 5.12, 10.24, 20.48, 40.96, 81.92))
	counter := func(name, unit, description string) metric.Int64Counter {
		c, err := meter.Int64Counter(name, metric.WithUnit(unit), metric.WithDescription(description))
		failure = errors.Join(failure, err)
		return c
	}
	m := &meters{
		duration:    duration,
		repairs:     counter("toolbelt.repairs", "{repair}", "Slips that were fixed in tool calls."),
		refusals:    counter("toolbelt.refusals", "{call}", "Calls that were answered without running the tool."),
		truncations: counter("toolbelt.truncations", "{call}", "Calls whose result was cut to fit."),
		reuses:      counter("toolbelt.reuses", "{call}", "Calls that were answered from the cache or by an idempotency key."),
	}
	if failure != nil {
		otel.Handle(failure)
	}
	return m
}

func (m *meters) record(ctx context.Context, tool *labels, res *toolbelt.Result, took time.Duration) {
	options := tool.success
	switch {
	case isParked(res):
		options = tool.metricOptions(keyParked.Bool(true))
	case res.IsError():
		options = tool.metricOptions(keyErrorType.String(res.Status.String()))
	}
	m.duration.Record(ctx, took.Seconds(), options.record...)
	if !res.Status.Ran() {
		m.refusals.Add(ctx, 1, options.add...)
	}
	if res.Truncated {
		m.truncations.Add(ctx, 1, options.add...)
	}
	if res.Reused {
		m.reuses.Add(ctx, 1, options.add...)
	}
	for _, r := range res.Repairs {
		m.repairs.Add(ctx, 1, metric.WithAttributes(tool.name, keyRepairKind.String(r.Kind)))
	}
}
