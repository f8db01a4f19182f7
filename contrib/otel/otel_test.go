package otel_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/toolbelt/toolbelt"
	toolotel "github.com/toolbelt/toolbelt/contrib/otel"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
	"github.com/toolbelt/toolbelt/internal/testkit/workload"
)

// A backend collects what the SDK would export.
type backend struct {
	spans  *tracetest.SpanRecorder
	reader *sdkmetric.ManualReader
}

func instrument(o toolotel.Options) (*backend, toolbelt.Option) {
	b := &backend{tracetest.NewSpanRecorder(), sdkmetric.NewManualReader()}
	o.TracerProvider = sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(b.spans))
	o.MeterProvider = sdkmetric.NewMeterProvider(sdkmetric.WithReader(b.reader))
	return b, toolotel.Instrument(o)
}

func setUp(t *testing.T, o toolotel.Options, tools ...*toolbelt.Callable) (*backend, *toolbelt.Registry) {
	b, option := instrument(o)
	reg := toolbelt.NewRegistry(option, toolbelt.Logger(slog.New(slog.DiscardHandler)))
	require.NoError(t, reg.Add(tools...))
	return b, reg
}

func (b *backend) last() (sdktrace.ReadOnlySpan, map[string]any) {
	ended := b.spans.Ended()
	span, attrs := ended[len(ended)-1], map[string]any{}
	for _, a := range span.Attributes() {
		attrs[string(a.Key)] = a.Value.AsInterface()
	}
	return span, attrs
}

func (b *backend) metrics(t *testing.T) map[string]metricdata.Metrics {
	var data metricdata.ResourceMetrics
	require.NoError(t, b.reader.Collect(context.WithoutCancel(t.Context()), &data))
	byName := map[string]metricdata.Metrics{}
	for _, scope := range data.ScopeMetrics {
		for _, m := range scope.Metrics {
			byName[m.Name] = m
		}
	}
	return byName
}

// counts returns the value of each counter's series, and the count of each histogram's.
func (b *backend) counts(t *testing.T) map[string]int64 {
	counts := map[string]int64{}
	for name, m := range b.metrics(t) {
		series := func(labels attribute.Set) string {
			return name + " " + strings.TrimSuffix(labels.Encoded(attribute.DefaultEncoder()), ",gen_ai.tool.type=function")
		}
		switch data := m.Data.(type) {
		case metricdata.Sum[int64]:
			for _, p := range data.DataPoints {
				counts[series(p.Attributes)] = p.Value
			}
		case metricdata.Histogram[float64]:
			for _, p := range data.DataPoints {
				counts[series(p.Attributes)] = int64(p.Count)
			}
		}
	}
	return counts
}

// everything returns all the text that was recorded.
func (b *backend) everything(t *testing.T) string {
	text := fmt.Sprint(b.counts(t))
	for _, span := range b.spans.Ended() {
		assert.Empty(t, span.Events())
		text += span.Name() + span.Status().Description
		for _, a := range span.Attributes() {
			text += fmt.Sprint(" ", a.Value.AsInterface())
		}
	}
	return text
}

func TestContract(t *testing.T) {
	adaptertest.Run(t, adaptertest.Adapter{Connect: func(t *testing.T, tools *toolbelt.Registry) adaptertest.Call {
		b, option := instrument(toolotel.Options{RecordArguments: true, RecordResults: true})
		reg, calls := toolbelt.NewRegistry(option, toolbelt.Logger(slog.New(slog.DiscardHandler))), 0
		require.NoError(t, reg.Merge("", tools))
		return func(ctx context.Context, name, args string) (string, bool) {
			res := reg.Call(ctx, toolbelt.Call{Name: name, Args: args})
			calls++
			require.Len(t, b.spans.Ended(), calls)
			span, _ := b.last()
			assert.Equal(t, res.IsError(), span.Status().Code == codes.Error)
			assert.NotContains(t, b.everything(t), "hunter2")
			return res.Text, res.IsError()
		}
	}})
}

func TestSpanAndDurationFollowTheConventions(t *testing.T) {
	b, reg := setUp(t, toolotel.Options{}, forecastTool)
	reg.Call(t.Context(), toolbelt.Call{ID: "call_1", Name: "forecast", Args: `{"city":"Bergen"}`})

	span, attrs := b.last()
	assert.Equal(t, "execute_tool forecast", span.Name())
	assert.Equal(t, trace.SpanKindInternal, span.SpanKind())
	assert.Equal(t, codes.Unset, span.Status().Code)
	assert.Equal(t, map[string]any{
		"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "forecast", "gen_ai.tool.type": "function",
		"gen_ai.tool.call.id": "call_1", "gen_ai.tool.description": "Get the weather.",
	}, attrs)

	duration := b.metrics(t)["gen_ai.execute_tool.duration"]
	point := duration.Data.(metricdata.Histogram[float64]).DataPoints[0]
	assert.Equal(t, "s", duration.Unit)
	assert.Equal(t, "gen_ai.tool.name=forecast,gen_ai.tool.type=function", point.Attributes.Encoded(attribute.DefaultEncoder()))
	assert.Equal(t, span.EndTime().Sub(span.StartTime()).Seconds(), point.Sum)
	assert.Len(t, point.Bounds, 14)
}

func TestSpanLiesBetweenTheCallersAndTheTools(t *testing.T) {
	var inner trace.SpanContext
	b, reg := setUp(t, toolotel.Options{}, toolbelt.Func("look", "", func(ctx context.Context, _ struct{}) (any, error) {
		inner = trace.SpanContextFromContext(ctx)
		return nil, nil
	}))
	ctx, parent := sdktrace.NewTracerProvider().Tracer("").Start(t.Context(), "turn")
	reg.Call(ctx, toolbelt.Call{Name: "look", Args: `{}`})
	span, _ := b.last()
	assert.Equal(t, parent.SpanContext(), span.Parent())
	assert.Equal(t, inner, span.SpanContext())
}

func TestCounters(t *testing.T) {
	b, reg := setUp(t, toolotel.Options{},
		toolbelt.Func("get", "", forecast, toolbelt.ReadOnly(), toolbelt.Cache(time.Hour, toolbelt.Shared), toolbelt.MaxResultBytes(300)),
		toolbelt.Func("wipe", "", forecast, toolbelt.Destructive()))
	call := func(name, args string) (toolbelt.Result, map[string]any) {
		res := reg.Call(t.Context(), toolbelt.Call{Name: name, Args: args})
		_, attrs := b.last()
		return res, attrs
	}
	res, attrs := call("get", `{"city":25,"days":"2"}`)
	require.Len(t, res.Repairs, 2)
	assert.Contains(t, attrs["toolbelt.repairs"], res.Repairs[1].Kind)
	_, attrs = call("get", `{"city":"25","days":2}`)
	assert.Equal(t, true, attrs["toolbelt.reused"])
	_, attrs = call("get", `{"city":"`+strings.Repeat("x", 500)+`"}`)
	assert.Equal(t, true, attrs["toolbelt.truncated"])
	call("get", `{}`)
	call("wipe", `{"city":"a"}`)

	want := map[string]int64{
		"gen_ai.execute_tool.duration gen_ai.tool.name=get":                            3,
		"gen_ai.execute_tool.duration error.type=invalid,gen_ai.tool.name=get":         1,
		"gen_ai.execute_tool.duration error.type=needs_approval,gen_ai.tool.name=wipe": 1,
		"toolbelt.refusals error.type=invalid,gen_ai.tool.name=get":                    1,
		"toolbelt.refusals error.type=needs_approval,gen_ai.tool.name=wipe":            1,
		"toolbelt.truncations gen_ai.tool.name=get":                                    1,
		"toolbelt.reuses gen_ai.tool.name=get":                                         1,
	}
	for _, r := range res.Repairs {
		want["toolbelt.repairs gen_ai.tool.name=get,toolbelt.repair.kind="+r.Kind]++
	}
	assert.Equal(t, want, b.counts(t))
}

func TestNamesThatTheModelChoseAreNotRecorded(t *testing.T) {
	b, reg := setUp(t, toolotel.Options{}, forecastTool)
	for i := range 50 {
		reg.Call(t.Context(), toolbelt.Call{Name: fmt.Sprint("invented_", i), Args: `{}`})
	}
	span, _ := b.last()
	assert.Equal(t, "execute_tool", span.Name())
	assert.Equal(t, map[string]int64{
		"gen_ai.execute_tool.duration error.type=unknown_tool,gen_ai.tool.name=_OTHER": 50,
		"toolbelt.refusals error.type=unknown_tool,gen_ai.tool.name=_OTHER":            50,
	}, b.counts(t))

	require.False(t, reg.Call(t.Context(), toolbelt.Call{Name: "functions.FORECAST", Args: `{"CITY":"Bergen"}`}).IsError())
	assert.NotRegexp(t, "invented|FORECAST|CITY|Bergen", b.everything(t))
}

type login struct {
	User     string `json:"user"`
	Password string `json:"password" toolbelt:"secret"`
}

func TestContentIsRecordedOnRequestButNeverSecretsOrErrors(t *testing.T) {
	b, reg := setUp(t, toolotel.Options{RecordArguments: true, RecordResults: true},
		toolbelt.Func("log_in", "", func(_ context.Context, in login) (string, error) {
			switch in.User {
			case "private":
				return "", errors.New("dial db.internal")
			case "wrapped":
				return "", toolbelt.Errorf("try later: %w", errors.New("dial db.internal"))
			case "panics":
				panic("db.internal")
			}
			return "welcome, with " + in.Password, nil
		}))
	for _, user := range []string{"private", "wrapped", "panics"} {
		res := reg.Call(t.Context(), toolbelt.Call{Name: "log_in", Args: `{"user":"` + user + `","password":"swordfish"}`})
		_, attrs := b.last()
		assert.Equal(t, res.Status.String(), attrs["error.type"])
		assert.NotContains(t, attrs, "gen_ai.tool.call.result")
		if user != "wrapped" {
			assert.Equal(t, res.Reference, attrs["toolbelt.reference"])
		}
	}
	reg.Call(t.Context(), toolbelt.Call{Name: "log_in", Args: `{"pasword":"swordfish"}`})
	res := reg.Call(t.Context(), toolbelt.Call{Name: "log_in", Args: `{"user":"ada","password":"swordfish"}`})
	_, attrs := b.last()
	assert.Contains(t, attrs["gen_ai.tool.call.arguments"], `"user":"ada"`)
	assert.Equal(t, res.Text, attrs["gen_ai.tool.call.result"])
	assert.NotRegexp(t, "swordfish|db.internal", b.everything(t))
}

func TestOutsideTextIsBounded(t *testing.T) {
	b, reg := setUp(t, toolotel.Options{RecordArguments: true}, toolbelt.Func("get", strings.Repeat("€", 1e4), forecast))
	reg.Call(t.Context(), toolbelt.Call{ID: "\xff" + strings.Repeat("é", 1e5), Name: "get", Args: `{"city":"` + strings.Repeat("x", 1e6) + `"}`})
	_, attrs := b.last()
	assert.Greater(t, attrs["toolbelt.arguments.size"], int64(1e6))
	assert.Less(t, len(b.everything(t)), 2000)
	assert.True(t, utf8.ValidString(b.everything(t)))
}

func TestCancelledCallIsCounted(t *testing.T) {
	b, reg := setUp(t, toolotel.Options{}, forecastTool)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	reg.Call(ctx, toolbelt.Call{Name: "forecast", Args: `{"city":"Bergen"}`})
	assert.EqualValues(t, 1, b.counts(t)["toolbelt.refusals error.type=skipped,gen_ai.tool.name=forecast"])
}

// The adapter has the SDK sample every span and aggregate every metric, but export nothing.
// byHand is the plain way to give a call the same span and duration.
func byHand(b *testing.B) toolbelt.Option {
	tracer := sdktrace.NewTracerProvider().Tracer("by hand")
	meter := sdkmetric.NewMeterProvider(sdkmetric.WithReader(sdkmetric.NewManualReader())).Meter("by hand")
	duration, err := meter.Float64Histogram("gen_ai.execute_tool.duration")
	require.NoError(b, err)
	return toolbelt.Observe(func(ctx context.Context, req *toolbelt.Request) (context.Context, func(toolbelt.Result)) {
		start := time.Now()
		name := attribute.String("gen_ai.tool.name", req.Tool)
		kind := attribute.String("gen_ai.tool.type", "function")
		ctx, span := tracer.Start(ctx, "execute_tool "+req.Tool, trace.WithAttributes(name, kind,
			attribute.String("gen_ai.operation.name", "execute_tool"),
			attribute.String("gen_ai.tool.call.id", req.CallID),
			attribute.String("gen_ai.tool.description", "Search.")))
		return ctx, func(toolbelt.Result) {
			span.End()
			duration.Record(ctx, time.Since(start).Seconds(), metric.WithAttributes(name, kind))
		}
	})
}

func BenchmarkOverhead(b *testing.B) {
	run := func(name string, options ...toolbelt.Option) {
		reg := toolbelt.NewRegistry(options...)
		require.NoError(b, reg.Add(toolbelt.Func("search", "Search.", workload.Handle[workload.Small])))
		call := toolbelt.Call{ID: "call_1", Name: "search", Args: workload.All()[0].Args}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if res := reg.Call(b.Context(), call); res.IsError() {
					b.Fatal(res.Text)
				}
			}
		})
	}
	run("direct")
	run("peer", byHand(b))
	run("adapter", toolotel.Instrument(toolotel.Options{
		TracerProvider: sdktrace.NewTracerProvider(),
		MeterProvider:  sdkmetric.NewMeterProvider(sdkmetric.WithReader(sdkmetric.NewManualReader())),
	}))
}
