package provider

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/provider/dialect"
	"github.com/toolbelt/toolbelt/provider/internal/api"
)

// Render returns the request's "tools" value, which for Bedrock belongs in
// toolConfig. The same specs give the same bytes. Call it through
// [toolbelt.Registry.Render], which keeps them.
func (w Wire) Render(specs []toolbelt.Spec) (json.RawMessage, error) {
	tools, err := w.planRequest(specs, nil)
	if err != nil {
		return nil, err
	}
	list := w.list(tools)
	return encode(&list), nil
}

// A plannedTool is a spec fitted to a provider.
type plannedTool struct {
	name, sentAs string
	strict       bool
	deferred     bool // the model sees it only once a search has loaded it
	nameless     bool // it is the provider's own search tool, at which no choice can point
	definition   jsonx.Value
	notes        []Note
}

// list returns the "tools" value.
func (w Wire) list(tools []plannedTool) jsonx.Value {
	definitions := make([]jsonx.Value, 0, len(tools))
	var deferred []jsonx.Value // they go last, since they cannot carry the cache's mark
	for i := range tools {
		if tools[i].deferred {
			deferred = append(deferred, tools[i].definition)
		} else {
			definitions = append(definitions, tools[i].definition)
		}
	}
	if cacher, ok := w.api.(api.Cacher); ok && w.cached && len(definitions) > 0 {
		definitions = cacher.MarkCached(definitions, cacheTTLs[w.cacheTTL])
	}
	return w.api.List(append(definitions, deferred...))
}

// cacheTTLs spells the lifetimes that a cache can have. The default is left
// unsaid, because the models that have no other refuse the field.
var cacheTTLs = map[time.Duration]string{5 * time.Minute: "", time.Hour: "1h"}

// encode writes v, as a rule into one allocation.
func encode(v *jsonx.Value) json.RawMessage {
	size := 0
	v.Walk(func(v *jsonx.Value) { size += len(`"":"",`) + len(v.Key) + len(v.Text) })
	return v.Append(make([]byte, 0, size+size/8)) // with room for escapes
}

// plan fits each spec to the provider.
func (w Wire) plan(specs []toolbelt.Spec) ([]plannedTool, error) {
	if err := w.checkCache(); err != nil {
		return nil, err
	}
	names, err := w.spellNames(specs)
	if err != nil {
		return nil, err
	}
	strict := w.chooseStrict(specs)
	tools := make([]plannedTool, len(specs))
	for i := range specs {
		f := fitting{wire: w, spec: &specs[i], tool: api.Tool{Name: names[i]}}
		if err := f.fit(strict[i]); err != nil {
			return nil, fmt.Errorf("%s: tool %q: %w", w, specs[i].Name, err)
		}
		tools[i] = plannedTool{
			name: specs[i].Name, sentAs: names[i], strict: f.tool.Strict, definition: w.api.Define(f.tool), notes: f.notes,
		}
	}
	return tools, nil
}

func (w Wire) checkCache() error {
	if !w.cached {
		return nil
	}
	if _, ok := w.api.(api.Cacher); !ok {
		return fmt.Errorf("%s cannot be asked to cache definitions: Cached is for Anthropic and Bedrock", w)
	}
	if _, ok := cacheTTLs[w.cacheTTL]; !ok {
		return fmt.Errorf("%s caches definitions for five minutes or an hour, not for %s", w, w.cacheTTL)
	}
	return nil
}

// spellNames returns the name that each tool is sent under.
func (w Wire) spellNames(specs []toolbelt.Spec) ([]string, error) {
	if most := w.rules.MaxTools; most > 0 && len(specs) > most {
		return nil, fmt.Errorf("%s takes at most %d tools, and %q is number %d of %d: send fewer with Registry.Only, or raise Rules.MaxTools",
			w, most, specs[most].Name, most+1, len(specs))
	}
	names := make([]string, len(specs))
	owners := make(map[string]string, len(specs))
	for i := range specs {
		own := specs[i].Name
		name := w.rules.spell(own)
		if rule := w.rules.ToolName; rule != nil && name != own && !rule.MatchString(name) {
			return nil, fmt.Errorf("%s: tool %q: its name must match %s", w, own, rule)
		}
		if other, taken := owners[name]; taken {
			return nil, fmt.Errorf("%s: tools %q and %q would both be named %q", w, other, own, name)
		}
		owners[name] = own
		names[i] = name
	}
	return names, nil
}

// A strictness is what became of the wish to make one tool strict.
type strictness struct {
	granted bool
	schema  *dialect.Result // the one to send, if deciding took converting it
	whyNot  error           // set if it was wished for and not granted
}

// chooseStrict spends the request's budgets on tools in their order, so adding a
// tool leaves the bytes of the earlier ones alone.
func (w Wire) chooseStrict(specs []toolbelt.Spec) []strictness {
	chosen := make([]strictness, len(specs))
	if !w.strict {
		return chosen
	}
	var used dialect.Size
	count := 0
	for i := range specs {
		schema, err := w.tryStrict(&specs[i], count, used)
		if err == nil {
			chosen[i] = strictness{granted: true, schema: schema}
			count++
			if schema != nil {
				used = used.Plus(schema.Size)
			}
			continue
		}
		if w.rules.StrictAllOrNone {
			because := fmt.Errorf("all tools must be strict or none, and %q cannot be", specs[i].Name)
			for j := range chosen {
				chosen[j] = strictness{whyNot: because}
			}
			chosen[i].whyNot = err
			break
		}
		chosen[i].whyNot = err
		// Now is the cheap moment, as the schema has just been read.
		if plain, err := w.rules.Plain.Convert(inputSchema(&specs[i])); err == nil {
			chosen[i].schema = &plain
		}
	}
	return chosen
}

// tryStrict fails unless spec can be strict beside count tools of the size used.
// It returns the strict schema only for a Typed dialect, since any schema fits the others.
func (w Wire) tryStrict(spec *toolbelt.Spec, count int, used dialect.Size) (*dialect.Result, error) {
	r := &w.rules
	if r.Strict == nil {
		return nil, errors.New("the provider has no strict mode")
	}
	if r.MaxStrictTools > 0 && count >= r.MaxStrictTools {
		return nil, fmt.Errorf("a request may have only %d strict tools", r.MaxStrictTools)
	}
	if !r.Strict.Typed {
		return nil, nil
	}
	schema, err := r.Strict.Convert(inputSchema(spec))
	if err != nil {
		return nil, err
	}
	if excess := used.Plus(schema.Size).Excess(r.StrictBudget); excess != "" {
		return nil, errors.New("with it the request's strict tools would have " + excess)
	}
	return &schema, nil
}

func inputSchema(spec *toolbelt.Spec) json.RawMessage {
	if len(spec.InputSchema) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return spec.InputSchema
}
