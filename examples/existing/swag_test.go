package main

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

// These tests do not run swaggo. They are a table of what its tags mean, taken
// from the schema that the parser of swag v1.16.6 made of these two types.

// A swagOrder has each tag that swag turns into a rule.
type swagOrder struct {
	ID      int       `json:"id" readonly:"true"`
	Name    string    `json:"name" binding:"required" minLength:"2" maxLength:"4" title:"Name" example:"ab"`
	Count   int       `json:"count" minimum:"1" maximum:"10" default:"3"`
	Price   float64   `json:"price,omitempty" minimum:"0" multipleOf:"0.5"`
	Unit    string    `json:"unit" enums:"c,f" default:"c"`
	Level   int       `json:"level,omitempty" enums:"1,2,3" x-enum-varnames:"Low,Middle,High"`
	Ratio   *float64  `json:"ratio" enums:"0.5,1.5"`
	Colours []string  `json:"colours,omitempty" enums:"red,green" example:"red,green"`
	Scores  []int     `json:"scores,omitempty" minimum:"1" maximum:"5"`
	Codes   []string  `json:"codes,omitempty" maxLength:"3" validate:"omitempty,min=1,max=2,unique"`
	Email   string    `json:"email,omitempty" format:"email" extensions:"x-order=1"`
	Keys    []string  `json:"keys,omitempty" format:"uuid"`
	Size    string    `json:"size" binding:"omitempty,oneof=small 'extra large'"`
	Note    string    `json:"note" validate:"optional"`
	Role    string    `json:"role" swaggerignore:"true"`
	Line    *swagLine `json:"line"`
}

type swagLine struct {
	SKU    string `json:"sku" validate:"required"`
	Weight int    `json:"weight,omitempty" validate:"gte=0"`
}

func TestWhatSwaggoTagsAllow(t *testing.T) {
	tool := echo[swagOrder](t, toolbelt.NoRepair())
	assert.Equal(t, toolbelt.StatusInvalid, tool.Call(t.Context(), `{}`).Status)

	for _, c := range []struct {
		meaning, field   string
		allowed, refused []string
	}{
		{"a length counts characters", "name", []string{`"ab"`, `"éééé"`}, []string{`"a"`, `"abcde"`}},
		{"bounds are inclusive", "count", []string{`1`, `10`}, []string{`0`, `11`}},
		{"multipleOf", "price", []string{`0`, `99.5`}, []string{`-0.5`, `0.3`}},
		{"enums of strings", "unit", []string{`"c"`}, []string{`"kelvin"`, `""`}},
		{"enums of integers", "level", []string{`2`}, []string{`4`}},
		{"enums of fractions", "ratio", []string{`1.5`}, []string{`2`}},
		{"enums on a list are for its items", "colours", []string{`["red","red"]`}, []string{`["red","pink"]`}},
		{"bounds on a list are for its items", "scores", []string{`[1,5]`}, []string{`[0]`, `[6]`}},
		{"maxLength on a list is for its items", "codes", []string{`["ab"]`}, []string{`["abcd"]`}},
		{"validate on a list is for the list", "codes", []string{`["a","b"]`}, []string{`[]`, `["a","a"]`, `["a","b","c"]`}},
		{"format", "email", []string{`"a@example.com"`}, []string{`"a"`}},
		{"format on a list is for its items", "keys", []string{`["123e4567-e89b-42d3-a456-426614174000"]`}, []string{`["1"]`}},
		{"oneof takes quoted words", "size", []string{`"extra large"`}, []string{`"extra"`}},
		{"an optional field may be sent", "note", []string{`"text"`}, nil},
		{"a readonly field may be sent", "id", []string{`7`}, nil},
		{"a nested struct keeps its rules", "line", []string{`{"sku":"a"}`}, []string{`{}`, `{"sku":"a","weight":-1}`}},
	} {
		t.Run(c.meaning, func(t *testing.T) {
			call := func(value string) toolbelt.Result {
				return tool.Call(t.Context(), variations(t, `{"name":"ab"}`, `"`+c.field+`":`+value)[1])
			}
			for _, value := range c.allowed {
				assert.Equal(t, toolbelt.StatusOK, call(value).Status, value)
			}
			for _, value := range c.refused {
				assert.Equal(t, toolbelt.StatusInvalid, call(value).Status, value)
			}
		})
	}
}

func TestWhatSwaggoTagsShow(t *testing.T) {
	type annotations struct {
		Title    string
		ReadOnly bool
		Default  any
	}
	var schema struct{ Properties map[string]annotations }
	require.NoError(t, json.Unmarshal(echo[swagOrder](t).Spec().InputSchema, &schema))

	allButRole := []string{"codes", "colours", "count", "email", "id", "keys", "level", "line", "name", "note", "price", "ratio", "scores", "size", "unit"}
	assert.Equal(t, allButRole, slices.Sorted(maps.Keys(schema.Properties)))
	annotated := map[string]annotations{
		"id":    {ReadOnly: true},
		"name":  {Title: "Name"},
		"count": {Default: 3.0},
		"unit":  {Default: "c"},
	}
	for name, property := range schema.Properties {
		assert.Equal(t, annotated[name], property, name)
	}
}
