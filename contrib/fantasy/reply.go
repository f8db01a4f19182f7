package fantasy

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"charm.land/fantasy"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/adapt"
	"github.com/toolbelt/toolbelt/provider"
)

// A reply takes in the calls with which a model answers one request.
type reply struct {
	run     *run
	model   fantasy.LanguageModel
	request fantasy.Call

	answers  []*step // its calls to a toolbelt.Answer so far
	followed int     // how many of those are followed by a call to one of the host's other tools
}

// newReply starts the run's next turn.
func (r *run) newReply(m fantasy.LanguageModel, request fantasy.Call) *reply {
	latest := &reply{run: r, model: m, request: request}
	r.startTurn(latest)
	return latest
}

// isFrom reports whether the model is of one of Fantasy's providers. A host
// can give a provider another name, or wrap its models, so either sign will do.
func (r *reply) isFrom(name string) bool {
	if r.model.Provider() == name {
		return true
	}
	modelType := reflect.TypeOf(r.model)
	if modelType.Kind() == reflect.Pointer {
		modelType = modelType.Elem()
	}
	return strings.TrimPrefix(modelType.PkgPath(), "charm.land/fantasy/providers/") == name
}

func (r *reply) isClaude() bool { return r.isFrom("anthropic") || r.isFrom("bedrock") }

// An ending says whether the model finished writing a call.
type ending int

const (
	whole ending = iota
	cutOff
	unknownEnding
)

// endingOf is for the last call of a reply.
func (r *reply) endingOf(reason fantasy.FinishReason, usage fantasy.Usage) ending {
	limit := r.request.MaxOutputTokens
	switch {
	case reason == fantasy.FinishReasonLength || reason == fantasy.FinishReasonContentFilter || reason == fantasy.FinishReasonError:
		return cutOff
	case r.isClaude(): // the others report "tool calls" for any reply that has some
		return whole
	case limit != nil && *limit > 0 && usage.OutputTokens >= *limit:
		return cutOff
	}
	return unknownEnding
}

func (r *reply) offers(name string) bool {
	return slices.ContainsFunc(r.request.Tools, func(t fantasy.Tool) bool { return t.GetName() == name })
}

// expect adds a call to the turn. It returns the name and the input that Fantasy is to see.
func (r *reply) expect(ctx context.Context, call toolbelt.Call, end ending) (name, input string) {
	name = call.Name
	if !r.offers(name) {
		spec, _ := r.run.reg.Lookup(ctx, name)
		name = spec.PortableName()
	} else if r.run.tools[name] == nil { // one of Fantasy's own
		r.followed = len(r.answers)
		return name, orEmptyObject(call.Args)
	}
	call.Incomplete = end == cutOff
	t := r.run.tools[name]
	if t == nil || !r.offers(name) { // it is observed, and holds later writes back
		call.Problem = "this agent does not have the tool"
		r.add(&step{call: call, result: new(r.run.reg.Call(ctx, call))})
		return call.Name, orEmptyObject(call.Args)
	}

	if r.isFrom("google") {
		call = asGeminiSentIt(call)
	} else { // Gemini or Ollama may be behind OpenAI's formats, and Fantasy shows Claude its earlier calls rounded
		call.Problem = adapt.RoundedProblem(call.Args)
	}
	if end == unknownEnding && isBlank(call.Args) {
		call.Problem = adapt.EmptyProblem(t.spec)
	}
	r.add(&step{call: call, tool: t})
	return name, pack(call)
}

func (r *reply) add(s *step) {
	r.run.steps = append(r.run.steps, s)
	if s.isAnswer() {
		r.addAnswer(s)
		return
	}
	// An answer has the calls after it made first. This one would then run before a call of the host's.
	for _, answer := range r.answers[:r.followed] {
		answer.call.Problem = "a final answer must come after the other calls"
	}
}

// addAnswer refuses all of the reply's answers once two of them differ.
func (r *reply) addAnswer(s *step) {
	r.answers = append(r.answers, s)
	differs := func(other *step) bool { return other.call.Name != s.call.Name || other.call.Args != s.call.Args }
	if !slices.ContainsFunc(r.answers, differs) {
		return
	}
	for _, answer := range r.answers {
		answer.call.Problem = adapt.SeveralAnswersProblem
	}
}

// asGeminiSentIt undoes the null that Fantasy writes for missing arguments, and marks a number that may be rounded.
func asGeminiSentIt(call toolbelt.Call) toolbelt.Call {
	if call.Args == "null" {
		call.Args = ""
		return call
	}
	response := `{"candidates":[{"finishReason":"STOP","content":{"parts":[{"functionCall":{"name":"f","args":` + call.Args + `}}]}}]}`
	if read, err := provider.Gemini.Calls([]byte(response)); err == nil && len(read) == 1 {
		call.Problem = read[0].Problem
	}
	return call
}

func isBlank(args string) bool { return strings.TrimSpace(args) == "" }

func orEmptyObject(args string) string {
	if isBlank(args) {
		return "{}"
	}
	return args
}

// An envelope stands in for arguments in Fantasy, which passes on only a JSON
// object. It is also what the conversation keeps, where providers need one too.
type envelope struct {
	Text   string `json:"toolbelt:text"`
	CutOff bool   `json:"cutOff,omitempty"`
}

func pack(call toolbelt.Call) string {
	args := orEmptyObject(call.Args)
	if !call.Incomplete && isObject(args) {
		return args
	}
	packed, _ := json.Marshal(envelope{call.Args, call.Incomplete})
	return string(packed)
}

// isObject reports whether Fantasy can decode args, which must not be blank, into a map.
func isObject(args string) bool {
	if strings.TrimSpace(args)[0] != '{' {
		return false
	}
	if !mayOverflow(args) {
		return json.Valid([]byte(args))
	}
	var object map[string]any
	return json.Unmarshal([]byte(args), &object) == nil
}

// mayOverflow reports whether text may have a number that no float64 holds: one with an exponent or very many digits.
func mayOverflow(text string) bool {
	const mostDigits = 300
	digits := 0
	for _, c := range []byte(text) {
		switch {
		case digits > mostDigits, digits > 0 && (c == 'e' || c == 'E'):
			return true
		case '0' <= c && c <= '9':
			digits++
		default:
			digits = 0
		}
	}
	return false
}
