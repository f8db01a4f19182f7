package otel

import (
	"sync"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"
)

// labels is what is the same for all calls of one tool, and so is built once.
type labels struct {
	name           attribute.KeyValue
	spanName       string
	spanAttributes trace.SpanStartOption // those that the conventions want a sampler to see
	success        metricOptions
}

// metricOptions is one set of attributes, for each kind of instrument.
type metricOptions struct {
	record []metric.RecordOption
	add    []metric.AddOption
}

// A labelCache has the labels of each tool. A model cannot make it grow, since every unknown tool is "".
type labelCache struct{ byTool sync.Map }

func (c *labelCache) of(tool string) *labels {
	if known, ok := c.byTool.Load(tool); ok {
		return known.(*labels)
	}
	l := &labels{name: keyTool.String(otherTool), spanName: operation}
	if tool != "" {
		l.name = keyTool.String(tool)
		l.spanName += " " + tool
	}
	l.spanAttributes = trace.WithAttributes(keyOperation.String(operation), l.name, keyToolType.String(toolType))
	l.success = l.metricOptions()
	c.byTool.Store(tool, l)
	return l
}

func (l *labels) metricOptions(outcome ...attribute.KeyValue) metricOptions {
	attrs := append([]attribute.KeyValue{l.name, keyToolType.String(toolType)}, outcome...)
	set := metric.WithAttributeSet(attribute.NewSet(attrs...))
	return metricOptions{[]metric.RecordOption{set}, []metric.AddOption{set}}
}
