package api

import (
	"cmp"
	"slices"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

func (Chat) NewReader(r *Reply) Reader {
	r.needsIDs = true
	r.keepsIDs = true
	return &chatReader{Reply: r, toolCalls: chatCalls{reply: r}}
}

type chatReader struct {
	*Reply
	toolCalls chatCalls
	reasoning chatReasoning
	refusal   block

	content  blocks // text, or the chunks of Mistral's content
	isList   bool   // content has a chunk that is not text
	sawEmpty bool   // content was ""
	sawNull  bool   // content was null

	// others holds what came for choices after the first, until it is known
	// whether the first has calls.
	others []chatPiece
}

// A chatPiece is the message of a choice, or one delta of it.
type chatPiece struct {
	choice, message *value
	whole           bool
}

// choiceIndex returns the index of a choice or candidate. Servers leave out a zero.
func choiceIndex(choice *value) string { return cmp.Or(choice.TextAt("index"), "0") }

// firstOf returns the item with index 0, of a list of choices or candidates.
func firstOf(list []value) *value {
	for i := range list {
		if choiceIndex(&list[i]) == "0" {
			return &list[i]
		}
	}
	return nil
}

func (r *chatReader) Whole(v *value) bool {
	choices := v.ItemsAt("choices")
	first := firstOf(choices)
	if first.At("message") == nil || len(first.ItemsAt("delta")) > 0 {
		return false
	}
	for i := range choices {
		r.route(chatPiece{choice: &choices[i], message: choices[i].At("message"), whole: true})
	}
	r.ended = true
	return true
}

func (r *chatReader) Event(v *value) {
	choices := v.ItemsAt("choices")
	// A server that does not really stream puts the whole message in its last event.
	if r.Empty() && firstOf(choices).TextAt("finish_reason") != "" && r.Whole(v) {
		return
	}
	for i := range choices {
		r.route(chatPiece{choice: &choices[i], message: choices[i].At("delta")})
	}
}

// route reads a piece of the first choice, and keeps any other that may matter.
func (r *chatReader) route(piece chatPiece) {
	switch {
	case choiceIndex(piece.choice) == "0":
		r.readMessage(piece)
		r.readCalls(piece)
	case piece.message.At("tool_calls") != nil || piece.choice.TextAt("finish_reason") != "":
		piece.choice = new(piece.choice.Clone())
		if piece.message != nil {
			piece.message = piece.choice.At(piece.message.Key)
		}
		r.others = append(r.others, piece)
	}
}

// settle takes the calls of later choices if the first has none, because some
// gateways put Claude's text in one choice and its calls in the next.
//
// Choices can also be alternatives, of which only one may run. So all of them
// count only if the first announces calls that it does not have.
func (r *chatReader) settle() {
	firstWithCalls := slices.IndexFunc(r.others, func(p chatPiece) bool { return len(p.message.ItemsAt("tool_calls")) > 0 })
	if len(r.calls) > 0 || firstWithCalls < 0 {
		return
	}
	chosen := choiceIndex(r.others[firstWithCalls].choice)
	isOneReply := r.ending == awaitsTools
	wasOver := r.ended || r.sawDone
	for _, piece := range r.others {
		if isOneReply || choiceIndex(piece.choice) == chosen {
			r.readCalls(piece)
			r.ended = r.ended || piece.whole
		}
	}
	r.sawDone = wasOver
}

// readMessage reads everything in piece but its calls.
func (r *chatReader) readMessage(piece chatPiece) {
	if piece.choice.At("error") != nil {
		if f := FailureIn(piece.choice); f != nil {
			r.Fail(f)
		}
	}
	members := piece.message.ItemsAt()
	for i := range members {
		switch m := &members[i]; m.Key {
		case "content":
			r.readContent(m)
		case "refusal":
			if text := m.TextAt(); text != "" {
				r.refused = true
				r.refusal.grow(m.Key, text)
				r.say(text)
			}
		default:
			r.reasoning.read(m, piece.whole)
		}
	}
}

// readCalls reads the calls in piece, and how its choice ends.
func (r *chatReader) readCalls(piece chatPiece) {
	calls := piece.message.ItemsAt("tool_calls")
	for i := range calls {
		r.toolCalls.read(&calls[i], choiceIndex(piece.choice), piece.whole)
	}
	reason := piece.choice.TextAt("finish_reason")
	// A gateway may call any ending clean, and give the model's own reason beside it.
	native := piece.choice.TextAt("native_finish_reason")
	switch endingOf(native) {
	case outOfTokens, droppedCall, paused:
		if endingOf(reason).isClean() {
			reason = native
		}
	}
	r.stop(reason)
}

func (r *chatReader) readContent(content *value) {
	switch {
	case content.Kind == jsonx.Null:
		r.sawNull = true
	case content.Kind != jsonx.String:
		for i := range content.Items {
			r.readChunk(&content.Items[i])
		}
	case content.Text == "":
		r.sawEmpty = true
	default:
		r.addText(content.Text)
	}
}

func (r *chatReader) addText(text string) {
	r.chunkOf("text").grow("text", text)
	r.say(text)
}

// chunkOf returns the newest chunk if more of kind can join it, or else a new one.
func (r *chatReader) chunkOf(kind string) *block {
	joins := kind == "text" || kind == "thinking"
	if list := r.content.list; joins && len(list) > 0 && last(list).text("type") == kind {
		return last(list)
	}
	return r.content.add(typed(kind), nil)
}

func (r *chatReader) readChunk(chunk *value) {
	kind := chunk.TextAt("type")
	if kind == "text" {
		r.addText(chunk.TextAt("text"))
		return
	}
	r.isList = true
	b := r.chunkOf(kind)
	for _, m := range chunk.Items {
		if m.Kind == jsonx.Array {
			b.push(m.Key, m.Items...)
		} else {
			b.set(m)
		}
	}
}

func (r *chatReader) adopt(prose string, calls []*Call) {
	r.content.removeType("text")
	if prose != "" {
		r.content.add(textPart(prose), nil)
	}
	for _, c := range calls {
		r.toolCalls.entries = append(r.toolCalls.entries, &chatEntry{call: c})
	}
}

func (r *chatReader) Replay() []value {
	calls := r.toolCalls.replay()
	if len(calls) == 0 && len(r.content.list) == 0 && len(r.refusal.members) == 0 {
		return nil
	}
	m := jsonx.NewObject(jsonx.TextMember("role", "assistant"), r.replayContent(len(calls) > 0).As("content"))
	if len(calls) > 0 {
		m.Set("tool_calls", jsonx.NewArray(calls...))
	}
	m.Items = slices.Concat(m.Items, r.reasoning.replay(), r.refusal.members)
	return []value{m}
}

// replayContent spells "no text" beside calls as null, since gateways to Claude
// refuse "". A server that itself only ever wrote "" gets that back.
func (r *chatReader) replayContent(hasCalls bool) value {
	switch {
	case r.isList:
		return jsonx.NewArray(valuesOf(r.content.list)...)
	case len(r.content.list) > 0:
		return jsonx.NewText(r.content.list[0].text("text"))
	case hasCalls && (r.sawNull || !r.sawEmpty):
		return value{Kind: jsonx.Null}
	}
	return jsonx.NewString("")
}
