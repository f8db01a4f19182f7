package textcall

import (
	"errors"
	"slices"
	"strings"
)

// A form is one way in which a template marks calls.
type form struct {
	opener string
	closer string // empty if nothing marks the end
	// body reads what stands between the two.
	body func(*cursor) ([]Call, error)
}

var forms = []form{
	{"<tool_call>", "</tool_call>", (*cursor).toolCallBody},               // Hermes, Qwen, GLM
	{"<function=", "</function>", (*cursor).loneFunction},                 // Llama, and Qwen without its outer tag
	{"<|python_tag|>", "", (*cursor).pythonTagBody},                       // Llama 3
	{"<|python_start|>", "<|python_end|>", (*cursor).pythonTagBody},       // Llama 4
	{"[TOOL_CALLS]", "", (*cursor).mistralBody},                           // Mistral
	{"<|tool_call>", "<tool_call|>", (*cursor).gemmaBody},                 // Gemma
	{"<start_function_call>", "<end_function_call>", (*cursor).gemmaBody}, // FunctionGemma

	{"<|tool_calls_section_begin|>", "<|tool_calls_section_end|>", (*cursor).kimiBody}, // Kimi K2
	{"<|open|>tools<|sep|>", "<|close|>tools<|sep|>", (*cursor).kimiTagsBody},          // Kimi K3

	{"<｜tool▁calls▁begin｜>", "<｜tool▁calls▁end｜>", (*cursor).deepSeekBody},    // DeepSeek R1 to V3.1
	{"<｜DSML｜function_calls>", "</｜DSML｜function_calls>", (*cursor).dsmlBody}, // V3.2
	{"<｜DSML｜tool_calls>", "</｜DSML｜tool_calls>", (*cursor).dsmlBody},         // V4
	{"<｜DSML｜ calls>", "</｜DSML｜ calls>", (*cursor).dsmlBody},                 // V4.1

	// gpt-oss. A reply starts within the first header, so any part of one can open a call.
	{"<|start|>assistant", "", (*cursor).harmonyBody},
	{"<|channel|>", "", (*cursor).harmonyChannel},
	{recipient, "", (*cursor).harmonyRecipient},
}

// formAt returns the form whose opener starts text, or nil.
func formAt(text string) *form {
	for i := range forms {
		if strings.HasPrefix(text, forms[i].opener) {
			return &forms[i]
		}
	}
	return nil
}

// read reads the form at c, from its opener to its closer.
func (f *form) read(c *cursor) ([]Call, error) {
	before := strings.TrimRight(c.text[:c.pos], " \t")
	c.take(f.opener)
	afterOpener := c.pos
	if c.atEnd() {
		// A sentence may end in the name of a marker.
		if before != "" && !strings.HasSuffix(before, "\n") && !strings.HasSuffix(before, ">") {
			return nil, errNoCall
		}
		return nil, errCutOff
	}
	c.pos = afterOpener
	calls, err := f.body(c)
	if err == nil && slices.ContainsFunc(calls, func(call Call) bool { return call.Name == "" }) {
		err = errMalformed
	}
	if err == nil && f.closer != "" {
		err = c.expect(f.closer)
	}
	if err == nil && f.opener == "<function=" {
		c.next("</tool_call>") // Qwen may leave out only the opener of the outer tag
	}
	return calls, err
}

// one is for the readers that find a single call.
func one(call Call, err error) ([]Call, error) {
	if err != nil {
		return nil, err
	}
	return []Call{call}, nil
}

// each reads a call with read after every opener that comes next. There must be one.
func (c *cursor) each(opener string, read func() (Call, error)) ([]Call, error) {
	var calls []Call
	for c.next(opener) {
		call, err := read()
		if err != nil {
			return nil, err
		}
		calls = append(calls, call)
	}
	switch {
	case len(calls) > 0:
		return calls, nil
	case c.sees("<"):
		return nil, c.expect(opener)
	}
	return nil, errNoCall
}

// toolCallBody tells apart the three forms that share <tool_call>.
func (c *cursor) toolCallBody() ([]Call, error) {
	// A sentence may have one word between the tags. GLM leaves no space before a name.
	isSentence := strings.HasPrefix(c.rest(), " ")
	switch {
	case c.sees("{"), c.sees("["):
		return c.markedJSON()
	case c.next("<function="):
		call, err := c.function()
		if err == nil {
			err = c.expect("</function>")
		}
		return one(call, err)
	case c.sees("<") && strings.HasPrefix("<function=", c.rest()):
		return nil, c.cutOff()
	}
	call, err := c.glmCall()
	if err == nil && isSentence && call.Args == "{}" {
		return nil, errNoCall
	}
	return one(call, err)
}

func (c *cursor) loneFunction() ([]Call, error) { return one(c.function()) }

// pythonTagBody reads Llama's calls in JSON or in Python. Other code there is
// meant for an interpreter, and is no answer either.
func (c *cursor) pythonTagBody() ([]Call, error) {
	start := c.pos
	if c.seesJSON() {
		return c.markedJSON()
	}
	calls, err := c.pythonCalls()
	if errors.Is(err, errNoCall) && c.text[start] != ' ' {
		return nil, errMalformed
	}
	for i := range calls {
		calls[i].Name = strings.TrimSuffix(calls[i].Name, ".call") // as its built-in tools are called
	}
	return calls, err
}

// mistralBody reads a JSON list of calls, or name[ARGS]{...} with an optional [CALL_ID].
func (c *cursor) mistralBody() ([]Call, error) {
	if c.sees("[") || c.sees("{") {
		return c.markedJSON()
	}
	name := c.name()
	mayBeCall := c.atEnd() || c.sees("[") || c.sees("{")
	if name == "" || !mayBeCall {
		return nil, errNoCall
	}
	if c.take("[CALL_ID]") {
		c.name()
	}
	if !c.sees("{") {
		if err := c.expect("[ARGS]"); err != nil {
			return nil, err
		}
	}
	args, err := c.jsonArguments()
	return one(Call{Name: name, Args: args}, err)
}

// kimiBody reads calls that are headed by an id such as functions.get_weather:0.
// The template shows the model only that id when the call is replayed.
func (c *cursor) kimiBody() ([]Call, error) {
	return c.each("<|tool_call_begin|>", func() (Call, error) {
		c.skipSpace()
		id := c.name()
		name := strings.TrimPrefix(id, "functions.")
		if i := strings.LastIndexByte(name, ':'); i >= 0 {
			name = name[:i]
		}
		return c.argumentsBetween(Call{ID: id, Name: name}, "<|tool_call_argument_begin|>", "<|tool_call_end|>")
	})
}

// deepSeekBody reads name<sep>{...}, or the older function<sep>name with fenced JSON.
func (c *cursor) deepSeekBody() ([]Call, error) {
	const separator, end = "<｜tool▁sep｜>", "<｜tool▁call▁end｜>"
	return c.each("<｜tool▁call▁begin｜>", func() (Call, error) {
		c.skipSpace()
		name := c.name()
		if err := c.expect(separator); err != nil {
			return Call{}, err
		}
		if name != "function" || c.sees("{") {
			return c.argumentsBetween(Call{Name: name}, "", end)
		}
		return c.argumentsBetween(Call{Name: c.name()}, "```json", "```", end)
	})
}

// argumentsBetween gives call the JSON object that stands between opener and closers.
func (c *cursor) argumentsBetween(call Call, opener string, closers ...string) (Call, error) {
	if call.Name == "" {
		return call, c.unexpected()
	}
	if err := c.expect(opener); err != nil {
		return call, err
	}
	args, err := c.jsonArguments()
	if err != nil {
		return call, err
	}
	call.Args = args
	return call, c.expect(closers...)
}

// recipient starts the part of a gpt-oss header that says whom a message is for.
const recipient = "to=functions."

// atRecipient reports whether the reply starts here with a recipient, and moves to it.
func (s *search) atRecipient() bool {
	rest := strings.TrimPrefix(s.rest(), " ")
	if !strings.HasPrefix(rest, recipient) {
		return false
	}
	s.pos = len(s.text) - len(rest)
	return true
}

func (c *cursor) harmonyBody() ([]Call, error) { return one(c.harmonyMessage(harmonyHeader{})) }

func (c *cursor) harmonyChannel() ([]Call, error) {
	return one(c.harmonyMessage(harmonyHeader{channel: c.name()}))
}

func (c *cursor) harmonyRecipient() ([]Call, error) {
	return one(c.harmonyMessage(harmonyHeader{to: "functions." + c.name()}))
}

type harmonyHeader struct{ channel, to string }

// harmonyMessage reads the rest of a header, whose parts come in either order, and the call.
func (c *cursor) harmonyMessage(header harmonyHeader) (Call, error) {
	for !c.next("<|message|>") {
		switch {
		case c.take("<|channel|>"):
			header.channel = c.name()
		case c.take("to="):
			header.to = c.name()
		case c.takeAny([]string{"<|constrain|>", "json", "code"}):
		case header.to == "" || !c.atEnd() && !c.sees("<"):
			return Call{}, errNoCall
		default:
			return Call{}, c.expect("<|message|>")
		}
	}
	if header.to == "" {
		return Call{}, errNoCall
	}
	name, isFunction := strings.CutPrefix(header.to, "functions.")
	if !isFunction || slices.Contains([]string{"analysis", "final"}, header.channel) {
		return Call{}, errMalformed // it is for a built-in tool, or was sent from within reasoning
	}
	call, err := c.argumentsBetween(Call{Name: name}, "")
	if err == nil {
		c.next("<|call|>") // it is the stop token, which most servers remove
	}
	return call, err
}
