package policy

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/toolbelt/toolbelt/internal/answer"
	"github.com/toolbelt/toolbelt/internal/jsonx"
	"github.com/toolbelt/toolbelt/internal/output"
	"github.com/toolbelt/toolbelt/internal/reading"
	"github.com/toolbelt/toolbelt/internal/safetext"
	"github.com/toolbelt/toolbelt/internal/store"
)

// Pages keeps the whole of the results that are too long, for a model to ask
// about. It works from a result's final text, so it cannot reveal what
// middleware or scrubbing took out. It is safe for concurrent use.
type Pages struct {
	Store    *store.Store
	Lifetime time.Duration
	MaxBytes int // of the text of the tool that reads them

	mu      sync.Mutex
	answers store.LRU[[]string]       // the latest ones, so that each page does not cost the whole result
	wholes  store.LRU[reading.Result] // the latest ones by id, so that a question does not read every part again
}

const (
	// MaxPagedBytes is how much of a result is kept.
	MaxPagedBytes = 16 << 20

	partBytes      = 256 << 10 // of one record
	maxAnswerBytes = 2 * MaxPagedBytes
)

// A part is a slice of a result in the store. The first says how to read them all.
type part struct {
	Text string `json:"text"`

	Parts  int  `json:"parts,omitempty"`
	IsJSON bool `json:"json,omitempty"`
	Size   int  `json:"size,omitempty"`
	WasCut bool `json:"cut,omitempty"`

	// Pages is set in place of Parts in the records of format 1 that hold one page each.
	Pages int `json:"pages,omitempty"`
}

func partKey(ctx context.Context, id string, number int) string {
	return store.Page.Key(store.Caller(ctx), id, strconv.Itoa(number))
}

// Shorten returns the outcome with a text that fits the voice. If it can, it
// keeps the whole text, and gives a preview that says how to ask about it.
func (p *Pages) Shorten(ctx context.Context, v *answer.Voice, out answer.Outcome) (shortened answer.Outcome, err error) {
	if len(out.Text) <= v.MaxBytes {
		return out, nil
	}
	whole := reading.Result{Text: out.Text, Size: min(v.MaxBytes, p.MaxBytes)}
	whole.IsJSON = output.Text{Content: out.Text, IsJSON: out.IsCompactJSON}.IsContainer()
	if !whole.IsJSON && jsonx.IsContainer(out.Text) { // JSON that a tool or middleware returned as text
		compact, _, err := v.Printer.JSON(ctx, json.RawMessage(out.Text), MaxPagedBytes, v.Secrets)
		if err == nil {
			whole.Text = compact
			whole.IsJSON = true
		}
	}
	if len(whole.Text) <= v.MaxBytes {
		out.Text = whole.Text
		return out, nil
	}
	whole.WasCut = out.Truncated
	if whole.WasCut {
		whole.Size -= len(answer.PartNotKept) // each answer opens with it
	}
	out.Truncated = true
	if whole.Size >= reading.MinSize {
		var preview string
		preview, err = p.keep(ctx, whole)
		if err == nil {
			out.Text = preview
			return out, nil
		}
	}
	out.Text, _ = v.Safe(whole.Text)
	if whole.IsJSON {
		if cut, _, err := v.Printer.JSON(ctx, json.RawMessage(whole.Text), v.MaxBytes, nil); err == nil {
			out.Text = cut
		}
	}
	return out, err
}

func (p *Pages) keep(ctx context.Context, whole reading.Result) (preview string, err error) {
	ctx, cancel := context.WithTimeout(ctx, store.Timeout)
	defer cancel()
	// The id comes from the text, so a repeated result renews its records and adds none.
	id := store.Digest("parts", whole.Text, strconv.Itoa(whole.Size))[:24]
	var parts []part
	for rest := whole.Text; rest != ""; {
		text := safetext.Prefix(rest, partBytes)
		parts = append(parts, part{Text: text})
		rest = rest[len(text):]
	}
	parts[0] = part{Text: parts[0].Text, Parts: len(parts), IsJSON: whole.IsJSON, Size: whole.Size, WasCut: whole.WasCut}
	for i := range parts {
		key, stored := partKey(ctx, id, i+1), store.Encode(&parts[i])
		added, err := p.Store.Swap(ctx, key, nil, stored, p.Lifetime)
		if err == nil && !added {
			_, err = p.Store.Swap(ctx, key, stored, stored, p.Lifetime)
		}
		if err != nil {
			return "", err
		}
	}
	p.remember(id, whole)
	pages, err := p.answer(id, whole, reading.Question{})
	return caution(whole) + whole.Preview(answer.HowToReadMore(id, len(pages))), err
}

// caution keeps a model from taking an answer about a part of a result for one about all of it.
func caution(whole reading.Result) string {
	if whole.WasCut {
		return answer.PartNotKept
	}
	return ""
}

// PageArgs is the input of the tool that reads results.
type PageArgs struct {
	ID     string   `json:"id" description:"The id given with the result that was cut" validate:"required,max=64"`
	Find   string   `json:"find,omitempty" description:"Give only the items or lines that hold this text, in any letter case. It is not a pattern" validate:"max=1000"`
	Path   string   `json:"path,omitempty" description:"Give only this place, such as items[3].body" validate:"max=1000"`
	Fields []string `json:"fields,omitempty" description:"Give only these fields of each item, such as title or user.login" validate:"max=100,dive,max=200"`
	Page   int      `json:"page" description:"Which page of the answer to read" default:"1" validate:"min=1"`
}

// Read is the tool that reads results.
func (p *Pages) Read(ctx context.Context, in PageArgs) (string, error) {
	id := strings.ToLower(strings.TrimSpace(in.ID))
	question := reading.Question{Find: in.Find, Path: in.Path, Fields: in.Fields}
	whole, isKnown := p.recall(ctx, id)
	if !isKnown {
		first, err := p.load(ctx, id, 1)
		if err != nil {
			return "", err
		}
		if first.Pages > 0 && question.IsZero() {
			return p.readStoredPage(ctx, id, in.Page, first.Pages)
		}
		whole, err = p.loadWhole(ctx, id, first)
		if err != nil {
			return "", err
		}
	}
	pages, err := p.answer(id, whole, question)
	if err == nil && in.Page > len(pages) {
		err = answer.NoPage(in.Page, len(pages))
	}
	if err != nil {
		return "", safetext.NewPublic("%s%w", caution(whole), err)
	}
	return caution(whole) + pages[in.Page-1], nil
}

func (p *Pages) readStoredPage(ctx context.Context, id string, number, pages int) (string, error) {
	if number > pages {
		return "", answer.NoPage(number, pages)
	}
	page, err := p.load(ctx, id, number)
	if err != nil {
		return "", err
	}
	return answer.Page(number, pages, page.Text), nil
}

func (p *Pages) load(ctx context.Context, id string, number int) (*part, error) {
	found, _, err := store.Load[part](ctx, p.Store, partKey(ctx, id, number))
	if err == nil && found == nil {
		return nil, answer.ErrNoResult
	}
	return found, err
}

func (p *Pages) remember(id string, whole reading.Result) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.wholes.Put(strings.Clone(id), whole, len(whole.Text))
	p.wholes.Shrink(MaxPagedBytes)
}

// recall returns a result that this process still has, if the store says that it is the caller's and has not expired.
func (p *Pages) recall(ctx context.Context, id string) (whole reading.Result, ok bool) {
	p.mu.Lock()
	whole, ok = p.wholes.Get(id)
	p.mu.Unlock()
	if !ok {
		return whole, false
	}
	first, err := p.Store.Get(ctx, partKey(ctx, id, 1))
	return whole, err == nil && first != nil
}

// answer returns the pages that answer q, and keeps them if there are several.
func (p *Pages) answer(id string, whole reading.Result, q reading.Question) ([]string, error) {
	key := fmt.Sprintf("%s %q", id, q)
	p.mu.Lock()
	pages, isKnown := p.answers.Get(key)
	p.mu.Unlock()
	if isKnown {
		return pages, nil
	}
	pages, err := whole.Answer(q)
	if len(pages) > 1 {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.answers.Put(key, pages, len(key)+len(pages)*whole.Size)
		p.answers.Shrink(maxAnswerBytes)
	}
	return pages, err
}

func (p *Pages) loadWhole(ctx context.Context, id string, first *part) (reading.Result, error) {
	var text strings.Builder
	text.WriteString(first.Text)
	for number := 2; number <= first.Parts+first.Pages; number++ {
		next, err := p.load(ctx, id, number)
		if err != nil {
			return reading.Result{}, err
		}
		text.WriteString(next.Text)
	}
	whole := reading.Result{Text: text.String(), IsJSON: first.IsJSON, Size: first.Size, WasCut: first.WasCut}
	if first.Pages > 0 {
		whole.IsJSON = jsonx.IsContainer(whole.Text) && whole.Text == strings.TrimSpace(whole.Text)
		whole.Size = max(p.MaxBytes, reading.MinSize)
		return whole, nil // its pages are those in the store, so it is not remembered
	}
	p.remember(id, whole)
	return whole, nil
}
