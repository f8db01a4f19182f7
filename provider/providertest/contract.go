package providertest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing/iotest"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/jsonx"
)

func specs() []toolbelt.Spec {
	return []toolbelt.Spec{
		{Name: "find", Description: `Find <things> & "stuff".`, InputSchema: json.RawMessage(`{"type":"object","properties":{
			"pattern":{"type":"string","maxLength":4321},"type":{"type":"string","enum":["a","b"]},
			"minimum":{"type":"integer","maximum":9007199254740993}},
			"required":["pattern","type","minimum"],"additionalProperties":false}`)},
		{Name: "math.gcd (v2)", Description: "Label a tree.", InputSchema: json.RawMessage(`{"type":"object","properties":{
			"labels":{"type":"object","additionalProperties":{"type":"string"}},"anything":{},"tree":{"$ref":"#/$defs/Node"}},
			"required":["labels","anything","tree"],"additionalProperties":false,
			"$defs":{"Node":{"type":"object","properties":{"children":{"type":"array","items":{"$ref":"#/$defs/Node"}}},
			"required":["children"],"additionalProperties":false}}}`)},
		{Name: "now", Description: "Tell the time.", InputSchema: json.RawMessage(`{"type":"object","properties":{},"additionalProperties":false}`)},
	}
}

func (s subject) definitions() ([]toolbelt.Spec, error) {
	tools, err := s.Render(specs())
	if err != nil {
		return nil, err
	}
	shown, err := s.fake.Definitions(tools)
	if err == nil && len(shown) != len(specs()) {
		err = fmt.Errorf("rendered %d tools of %d: %s", len(shown), len(specs()), tools)
	}
	return shown, err
}

func (s subject) stable() error {
	given := specs()
	first, err := s.Render(given)
	if err != nil || !json.Valid(first) {
		return errors.Join(fmt.Errorf("no JSON was rendered: %s", first), err)
	}
	for range 20 {
		if again, _ := s.Render(given); !bytes.Equal(first, again) {
			return fmt.Errorf("rendered\n%s\nand then\n%s", first, again)
		}
	}
	for i, spec := range specs() {
		if !bytes.Equal(spec.InputSchema, given[i].InputSchema) {
			return fmt.Errorf("rendering changed the spec of %s", spec.Name)
		}
	}
	return nil
}

func (s subject) shown() error {
	shown, err := s.definitions()
	if err != nil {
		return err
	}
	for i, want := range specs() {
		got := shown[i]
		hasItsName := got.Name == want.Name || got.Name == want.PortableName()
		if !hasItsName || !strings.Contains(got.Description, want.Description) {
			return fmt.Errorf("%q (%s) is shown as %q (%s)", want.Name, want.Description, got.Name, got.Description)
		}
	}
	return nil
}

func (s subject) keywordNames() error {
	shown, err := s.definitions()
	if err != nil {
		return err
	}
	schema, err := jsonx.ParseDocument(string(shown[0].InputSchema))
	for _, name := range []string{"pattern", "type", "minimum"} {
		if schema.At("properties", name) == nil {
			return fmt.Errorf("the property %q is missing from %s", name, shown[0].InputSchema)
		}
	}
	return err
}

func (s subject) constraints() error {
	tools, err := s.Render(specs())
	for _, bound := range []string{"4321", "9007199254740993"} {
		if err == nil && !bytes.Contains(tools, []byte(bound)) {
			return fmt.Errorf("the bound %s is nowhere in %s", bound, tools)
		}
	}
	return err
}

func (s subject) notNarrowed() error {
	shown, err := s.definitions()
	if err != nil {
		return err
	}
	const args = `{"labels":{"a":"b"},"anything":[1,{"x":null}],"tree":{"children":[{"children":[{"children":[]}]}]}}`
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(shown[1].InputSchema))
	if err != nil {
		return err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource("schema:tool", document); err != nil {
		return err
	}
	schema, err := compiler.Compile("schema:tool")
	if err != nil {
		return err
	}
	value, _ := jsonschema.UnmarshalJSON(strings.NewReader(args)) // a constant
	if err := schema.Validate(value); err != nil {
		return fmt.Errorf("%s refuses %s: %w", shown[1].InputSchema, args, err)
	}
	return nil
}

func sampleCalls() []toolbelt.Call {
	return []toolbelt.Call{
		{ID: "aaaaaaaa1", Name: "now", Args: `{}`},
		{ID: "bbbbbbbb2", Name: "find", Args: `{"pattern":"東京 🙂 \"}\\\n","type":"a","minimum":9007199254740993}`},
		{ID: "cccccccc3", Name: "find", Args: `{"pattern":"data: [DONE]","type":"b","minimum":-1}`},
	}
}

// read checks the calls that the format finds in reply, both whole and streamed.
func (s subject) read(reply Reply, check func([]toolbelt.Call) error) error {
	calls, err := s.Calls(s.fake.Response(reply))
	if err == nil {
		err = check(calls)
	}
	if err != nil || s.fake.Stream == nil {
		return err
	}
	calls, err = s.StreamCalls(iotest.OneByteReader(bytes.NewReader(s.fake.Stream(reply))))
	if err == nil {
		err = check(calls)
	}
	if err != nil {
		return fmt.Errorf("streamed: %w", err)
	}
	return nil
}

// same reports whether got is want, and ready to run.
func (s subject) same(got, want toolbelt.Call) bool {
	gotArgs, gotErr := jsonx.ParseDocument(got.Args)
	wantArgs, wantErr := jsonx.ParseDocument(want.Args)
	if gotErr != nil || wantErr != nil || !jsonx.Equal(&gotArgs, &wantArgs) {
		return false
	}
	// Where a provider sends no id, a format may leave it empty or make one up.
	idWasSent := bytes.Contains(s.fake.Response(Reply{Calls: []toolbelt.Call{want}}), []byte(want.ID))
	idFits := got.ID == want.ID || got.ID == "" || !idWasSent
	return got.Name == want.Name && !got.Incomplete && idFits
}

func (s subject) calls() error {
	return s.read(Reply{Text: "Let me look.", Calls: sampleCalls()}, func(got []toolbelt.Call) error {
		if !slices.EqualFunc(got, sampleCalls(), s.same) {
			return fmt.Errorf("got %+v, want %+v", got, sampleCalls())
		}
		return nil
	})
}

func (s subject) noCalls() error {
	return s.read(Reply{Text: `I could call {"name":"now"}.`}, func(got []toolbelt.Call) error {
		if len(got) > 0 {
			return fmt.Errorf("got %+v", got)
		}
		return nil
	})
}

func (s subject) cutOff() error {
	return s.read(Reply{Calls: sampleCalls(), CutOff: true}, func(got []toolbelt.Call) error {
		if len(got) != len(sampleCalls()) || !got[len(got)-1].Incomplete {
			return fmt.Errorf("the last of three calls must be Incomplete, though its JSON parses; got %+v", got)
		}
		return nil
	})
}

func (s subject) brokenStream() error {
	if s.fake.Stream == nil {
		return nil
	}
	want := sampleCalls()
	body := s.fake.Stream(Reply{Calls: want})
	for end := 0; end < len(body); end += 11 { // shorter than any event
		got, _ := s.StreamCalls(bytes.NewReader(body[:end])) // an error is a fair answer too
		for i, call := range got {
			isLast := i == len(got)-1 && len(got) < len(want) // for all a reader knows, it was cut off
			if !call.Incomplete && (i >= len(want) || !s.same(call, want[i]) || isLast) {
				return fmt.Errorf("after %d bytes of %d, %+v would run", end, len(body), call)
			}
		}
	}
	return nil
}

func (s subject) errorBody() error {
	const message = "You have used up this month's quota."
	body := s.fake.Error(message)
	if _, err := s.Calls(body); err == nil || !strings.Contains(err.Error(), message) {
		return errors.Join(fmt.Errorf("Calls does not quote %s", body), err)
	}
	if s.fake.Stream == nil {
		return nil
	}
	if _, err := s.StreamCalls(bytes.NewReader(body)); err == nil || !strings.Contains(err.Error(), message) {
		return errors.Join(fmt.Errorf("StreamCalls does not quote %s", body), err)
	}
	return nil
}

func (s subject) garbage() error {
	for _, body := range []string{"", "<html>502 Bad Gateway</html>", `{"unrelated":true}`} {
		if _, err := s.Calls([]byte(body)); err == nil {
			return fmt.Errorf("Calls takes %q for a reply", body)
		}
		if s.fake.Stream == nil {
			continue
		}
		if _, err := s.StreamCalls(strings.NewReader(body)); err == nil {
			return fmt.Errorf("StreamCalls takes %q for a reply", body)
		}
	}
	return nil
}

func (s subject) results() error {
	var results []toolbelt.Result
	for i, call := range sampleCalls() {
		results = append(results, toolbelt.Result{CallID: call.ID, Name: call.Name, Text: fmt.Sprintf("answer %d: \"東京\" <b>\n", i)})
	}
	messages, err := s.Messages(results)
	if err != nil {
		return err
	}
	list, err := jsonx.ParseDocument(string(messages))
	if err != nil || list.Kind != jsonx.Array {
		return fmt.Errorf("the messages are not a JSON array: %s", messages)
	}
	var texts strings.Builder
	list.Walk(func(v *jsonx.Value) { texts.WriteString(v.Text) })
	rest := texts.String()
	for _, r := range results {
		_, after, found := strings.Cut(rest, r.Text)
		rest = after
		isNamed := strings.Contains(texts.String(), r.CallID) || strings.Contains(texts.String(), r.Name)
		if !found || !isNamed {
			return fmt.Errorf("the result of %s is missing or out of order in %s", r.CallID, messages)
		}
	}
	return nil
}

// differs fails if change leaves no trace in a result's messages.
func (s subject) differs(change func(*toolbelt.Result)) error {
	result := toolbelt.Result{CallID: "aaaaaaaa1", Name: "find", Text: "no such thing"}
	before, errBefore := s.Messages([]toolbelt.Result{result})
	change(&result)
	after, errAfter := s.Messages([]toolbelt.Result{result})
	if err := errors.Join(errBefore, errAfter); err != nil || !bytes.Equal(before, after) {
		return err
	}
	return fmt.Errorf("the model cannot tell from %s", after)
}

func (s subject) failure() error {
	return s.differs(func(r *toolbelt.Result) { r.Status = toolbelt.StatusFailed })
}

func (s subject) media() error {
	return s.differs(func(r *toolbelt.Result) {
		r.Media = []toolbelt.Media{{MIMEType: "image/png", Data: []byte("\x89PNG\r\n\x1a\n")}}
	})
}
