package typed_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/go-playground/validator/v10"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
)

// mirror returns a tool whose result is its input.
func mirror[In any](opts ...toolbelt.Option) *toolbelt.Callable {
	return toolbelt.Func("echo", "Echo the input.", func(_ context.Context, in In) (In, error) { return in, nil }, opts...)
}

func tagged[T any](tags string, opts ...toolbelt.Option) *toolbelt.Callable {
	return mirror[T](append(opts, toolbelt.Arg("v", tags))...)
}

func answer(t *testing.T, tool *toolbelt.Callable, args string) string {
	t.Helper()
	require.NoError(t, tool.Err())
	return tool.Call(t.Context(), args).Text
}

func TestForeignTagsAreShownAndEnforced(t *testing.T) {
	for name, c := range map[string]struct {
		tool                   *toolbelt.Callable
		shown, passes, refused string
	}{
		"gin":                   {tagged[int](`binding:"gt=0,lte=500"`), `"maximum":500`, `{"v":5}`, `{"v":-900000}`},
		"gin beside validate":   {tagged[string](`binding:"omitempty,min=2" validate:"required,max=3"`), `"required":["v"]`, `{"v":"ab"}`, `{}`},
		"gin's default":         {tagged[int](`form:"v,default=7" binding:"min=1"`), `"default":7`, `{}`, `{"v":0}`},
		"bounds":                {tagged[int](`minimum:"1" maximum:"10"`), `"minimum":1`, `{"v":10}`, `{"v":999}`},
		"tags that agree":       {tagged[int](`minimum:"1.0" binding:"min=1"`), `"minimum":1`, `{"v":1}`, `{"v":0}`},
		"enum":                  {tagged[string](`enum:"c, f"`), `["c","f"]`, `{"v":"f"}`, `{"v":"kelvin"}`},
		"swaggo's enums":        {tagged[[]int](`enums:"1,2" validate:"optional"`), `[1,2]`, `{}`, `{"v":[3]}`},
		"swaggo's type":         {tagged[json.RawMessage](`swaggertype:"object"`), `"v":{"type":"object"}`, `{"v":{}}`, `{"v":5}`},
		"the AWS SDK's enum":    {tagged[*string](`type:"string" enum:"QueueName" required:"true"`), `{"type":"string"}`, `{"v":"All"}`, `{}`},
		"a query's omitempty":   {tagged[int](`url:"v,omitempty"`), `"integer"`, `{}`, `{"v":"x"}`},
		"misfit annotations":    {tagged[int](`example:"many" format:"int64" deprecated:"since v2"`), `{"type":"integer"}`, `{"v":1}`, `{}`},
		"free text":             {tagged[string](`jsonschema:"Some free text, with a comma"`), `"Some free text, with a comma"`, `{"v":""}`, `{}`},
		"invopop's nullable":    {tagged[string](`jsonschema:"nullable,anchor=x"`), `"string"`, `{"v":null}`, `{"v":[]}`},
		"a rule on a wrapper":   {tagged[sql.NullString](`validate:"omitempty,min=2"`), `{"type":"string","minLength":2}`, `{}`, `{"v":"a"}`},
		"a required wrapper":    {tagged[sql.NullInt64](`binding:"required"`), `"required":["v"]`, `{"v":0}`, `{}`},
		"a URL":                 {tagged[*url.URL](``), `"uri-reference"`, `{"v":"https://example.com/a"}`, `{"v":"http://[::"}`},
		"a port":                {tagged[uint32](`validate:"port"`), "from 1 to 65535", `{"v":80}`, `{"v":70000}`},
		"a host name's start":   {tagged[string](`validate:"hostname"`), "starts with a letter", `{"v":"a.example"}`, `{"v":"1a.example"}`},
		"a date of its own":     {tagged[day](``), `"format":"date"`, `{"v":"2027-01-31"}`, `{"v":"2027-01-31T00:00:00Z"}`},
		"a date one level down": {tagged[due](``), `"format":"date"`, `{"v":"2027-01-31"}`, `{"v":"tomorrow"}`},
	} {
		t.Run(name, func(t *testing.T) {
			require.NoError(t, c.tool.Err())
			assert.Contains(t, string(c.tool.Spec().InputSchema), c.shown)
			res := c.tool.Call(t.Context(), c.passes)
			assert.Equal(t, toolbelt.StatusOK, res.Status, res.Text)
			assert.Equal(t, toolbelt.StatusInvalid, c.tool.Call(t.Context(), c.refused).Status)
		})
	}
}

type day struct{ time.Time }

func (d *day) UnmarshalJSON(text []byte) (err error) {
	d.Time, err = time.Parse(`"2006-01-02"`, string(text))
	return err
}

type due struct{ day }

func TestNoRuleIsLostInSilence(t *testing.T) {
	type unexported struct {
		Name   string
		amount int `binding:"gt=0"` //nolint:unused // that is the mistake
	}
	for want, tool := range map[string]*toolbelt.Callable{
		"govalidator":           tagged[string](`valid:"email"`),
		"maximum is 10":         tagged[int](`maximum:"10" binding:"max=20"`),
		"the greatest size":     tagged[string](`validate:"max=5" binding:"max=6"`),
		"the enum":              tagged[string](`enum:"a,b" validate:"oneof=a"`),
		"required is false":     tagged[string](`required:"false" binding:"required"`),
		"is unexported":         mirror[unexported](),
		`no rule "bookabledate`: tagged[string](`binding:"bookabledate"`),
	} {
		assert.ErrorContains(t, tool.Err(), want)
	}
}

func TestHiddenFieldsCannotBeSet(t *testing.T) {
	type user struct {
		Admin bool `json:"admin" hidden:"true"`
		Owner int  `json:"owner" swaggerignore:"true"`
	}
	tool := mirror[user]()
	assert.NotRegexp(t, "admin|owner", string(tool.Spec().InputSchema))
	assert.Regexp(t, "(?s)admin: unknown.*owner: unknown", answer(t, tool, `{"admin":true,"owner":1}`))
}

func TestBothTagsRunWhicheverTheValidatorReads(t *testing.T) {
	type span struct {
		From int           `json:"from"`
		To   int           `json:"to" validate:"gtfield=From"`
		Step sql.Null[int] `json:"step" validate:"omitempty,ltfield=To"`
		Last int           `json:"last" binding:"gtfield=To"`
	}
	for _, tag := range []string{"validate", "binding", "rules"} {
		v := validator.New()
		v.SetTagName(tag)
		v.RegisterCustomTypeFunc(func(field reflect.Value) any { return field.Interface().(sql.Null[int]).V }, sql.Null[int]{})
		tool := mirror[span](toolbelt.Validator(v))
		assert.Contains(t, answer(t, tool, `{"from":1,"to":2,"step":1,"last":3}`), `"step":1`, tag)
		assert.Regexp(t, "(?s)to: must be greater than from.*last: must be greater than to|last: must.*to: must", answer(t, tool, `{"from":3,"to":2,"last":1}`), tag)
	}
	assert.Contains(t, answer(t, mirror[span](), `{"from":1,"to":2,"step":2,"last":3}`), "step: must be less than to")
	assert.Contains(t, answer(t, mirror[span](), `{"from":1,"to":2,"step":1,"last":3}`), `"step":1`)
}

func TestReferencesNameOtherTypesOfTheInput(t *testing.T) {
	type cat struct {
		Lives int `json:"lives"`
	}
	type home struct {
		First cat `json:"first"`
		Other any `json:"other" jsonschema:"oneof_ref=#/$defs/cat"`
	}
	assert.Contains(t, answer(t, mirror[home](), `{"first":{"lives":9},"other":{}}`), "other.lives: required")
}

// A line counts the calls of its Validate in its own field.
type line struct {
	Count  int `json:"count"`
	Checks int `json:"checks,omitempty"`
}

func (l *line) Validate() error {
	l.Checks++
	if l.Count == 0 {
		return errors.New("count is zero")
	}
	return nil
}

type invoice struct {
	Lines  []line          `json:"lines,omitempty"`
	ByName map[string]line `json:"by_name,omitempty"`
	Extra  line            `json:"extra,omitzero"`
	Next   *invoice        `json:"next,omitempty"`
}

// generated calls the method of its field, as generated validators do.
type generated struct {
	Line line `json:"line"`
}

func (g *generated) Validate() error { return g.Line.Validate() }

// Floor and Ceiling are embedded together, so that neither's method is promoted.
type (
	Floor   struct{ Low *int }
	Ceiling struct{ High int }
)

func (f Floor) Validate() error   { return toolbelt.Errorf("low is %d", *f.Low) }
func (c Ceiling) Validate() error { return toolbelt.Errorf("high is %d", c.High) }

func TestEmbeddedValidate(t *testing.T) {
	type optional struct{ *Floor }
	type both struct {
		*Floor
		Ceiling
	}
	assert.Equal(t, "{}", answer(t, mirror[optional](), `{}`))
	assert.Regexp(t, "(?s)low is 1.*high is 2", answer(t, mirror[both](), `{"Low":1,"High":2}`))
}

func TestNestedValidate(t *testing.T) {
	shown := mirror[invoice](toolbelt.ShowValidateErrors())
	t.Run("runs once on each value that was sent", func(t *testing.T) {
		assert.Equal(t, `{"lines":[{"count":1,"checks":1}],"by_name":{"a":{"count":2,"checks":1}}}`,
			answer(t, shown, `{"lines":[{"count":"1"}],"by_name":{"a":{"count":2}},"next":null}`))
	})
	t.Run("gives each problem its path", func(t *testing.T) {
		assert.Regexp(t, `- lines\[1\]: count is zero\n- next.by_name.a: count is zero$`,
			answer(t, shown, `{"lines":[{"count":1},{"count":0}],"next":{"by_name":{"a":{"count":0}}}}`))
	})
	t.Run("reports a problem once", func(t *testing.T) {
		assert.Equal(t, 1, strings.Count(answer(t, mirror[generated](toolbelt.ShowValidateErrors()), `{"line":{"count":0}}`), "count is zero"))
	})
	t.Run("keeps plain errors private", func(t *testing.T) {
		res := mirror[invoice]().Call(t.Context(), `{"extra":{"count":0}}`)
		assert.Contains(t, res.Text, "rejected extra")
		assert.NotContains(t, res.Text, "zero")
		assert.ErrorContains(t, res.Err, "extra: count is zero")
	})
}

type money struct{ cents int }

var moneyAsCents = toolbelt.Convert(func(cents int) (money, error) {
	if cents%5 != 0 {
		return money{}, toolbelt.Errorf("must be a multiple of 5")
	}
	return money{cents}, nil
}, func(m money) int { return m.cents })

type payment struct {
	ID     int    `json:"id" description:"Set by the service"`
	Tenant string `json:"-"`
	Amount money  `json:"amount" validate:"gt=0"`
}

func TestOptionsForAWholeService(t *testing.T) {
	pay := toolbelt.Func("pay", "Pay.", func(_ context.Context, p payment) (payment, error) {
		p.ID = len(p.Tenant)
		return p, nil
	})
	ping := toolbelt.Dynamic("ping", "Ping.", json.RawMessage(`{}`), func(context.Context, json.RawMessage) (any, error) { return money{5}, nil })
	tenant := func(context.Context) (string, error) { return "acme", nil }
	rules := []toolbelt.Option{moneyAsCents, toolbelt.Supply("tenant", tenant), toolbelt.Tags[payment](map[string]string{"ID": `json:"-"`})}

	tools := toolbelt.WithAll([]*toolbelt.Callable{pay, ping}, rules...)
	require.Len(t, tools, 2)
	assert.Equal(t, `{"id":4,"amount":10}`, answer(t, tools[0], `{"amount":10}`), "the result keeps a field that the input hides")
	assert.Contains(t, answer(t, tools[0], `{"amount":11}`), "amount: must be a multiple of 5")
	assert.Regexp(t, "(?s)greater than 0.*id: unknown.*tenant: unknown", answer(t, tools[0], `{"amount":0,"id":1,"tenant":"x"}`))
	assert.Equal(t, "5", answer(t, tools[1], `{}`))

	t.Run("a rule that fits no tool", func(t *testing.T) {
		assert.ErrorContains(t, toolbelt.NewRegistry().Add(toolbelt.WithAll([]*toolbelt.Callable{ping}, rules...)...), "option 2, Supply")
	})
	t.Run("a supplied name in another spelling", func(t *testing.T) {
		type other struct{ Tenant string }
		assert.ErrorContains(t, toolbelt.WithAll([]*toolbelt.Callable{mirror[other]()}, rules[1])[0].Err(), "Supply")
	})
}

type state string

func (state) Enum() []state { return []state{"open", "closed"} }

func TestWhatAToolReturnsItAccepts(t *testing.T) {
	type task struct {
		Wait  time.Duration `json:"wait"`
		State state         `json:"state" jsonschema:"description=Where it stands"`
		Size  int           `json:"size" validate:"oneof=1 2"`
		Link  url.URL       `json:"link"`
	}
	const args = `{"wait":"1m30s","state":"open","size":1,"link":"https://example.com/a?b=c"}`
	tool := mirror[task]()
	assert.Equal(t, args, answer(t, tool, args))
	assert.Contains(t, string(tool.Spec().OutputSchema), `"enum":["open","closed"],"description":"Where it stands"},"size":{"type":"integer","enum":[1,2]}`)
	assert.NotContains(t, answer(t, tagged[url.URL](""), `{"v":"https://ann:hunter2@example.com"}`), "hunter2")
}

func TestARepeatKeepsConvertedValues(t *testing.T) {
	type row struct {
		Wait time.Duration
		Note sql.NullString
	}
	reg := toolbelt.NewRegistry()
	require.NoError(t, reg.Add(mirror[row]()))
	call := toolbelt.Call{Name: "echo", Args: `{"Wait":"2s","Note":"x"}`, IdempotencyKey: "k"}
	first, second := reg.Call(t.Context(), call), reg.Call(t.Context(), call)
	assert.True(t, second.Reused)
	assert.Equal(t, first.Value, second.Value)
}

func TestAnApprovalParkedUnderAnotherReadingIsNotUsedUp(t *testing.T) {
	type before struct {
		Note struct{ String string }
	}
	type after struct{ Note sql.NullString }
	store := toolbelt.NewMemoryStore(1 << 20)
	release := func(tool *toolbelt.Callable) *toolbelt.Registry {
		park := toolbelt.Approver(func(context.Context, toolbelt.Approval) (toolbelt.Decision, error) { return toolbelt.Park(), nil })
		reg := toolbelt.NewRegistry(toolbelt.UseStore(store), park)
		require.NoError(t, reg.Add(tool.With(toolbelt.Destructive())))
		return reg
	}
	parked := *release(mirror[before]()).Call(t.Context(), toolbelt.Call{Name: "echo", Args: `{"Note":{"String":"x"}}`}).Parked
	assert.Contains(t, release(mirror[after]()).Resume(t.Context(), parked, toolbelt.Approve()).Text, "Note: must be a string")
	assert.Equal(t, toolbelt.StatusOK, release(mirror[before]()).Resume(t.Context(), parked, toolbelt.Approve()).Status)
}

func TestASharedSecretTagReachesDynamicTools(t *testing.T) {
	type account struct{ Name, Hash string }
	get := toolbelt.Dynamic("get", "Get.", json.RawMessage(`{}`), func(context.Context, json.RawMessage) (any, error) { return account{"ann", "h4sh"}, nil })
	tag := func(field, tag string) toolbelt.Option { return toolbelt.Tags[account](map[string]string{field: tag}) }

	tools := toolbelt.WithAll([]*toolbelt.Callable{get, mirror[account]()}, tag("Hash", `toolbelt:"secret"`))
	assert.Equal(t, `{"Name":"ann"}`, answer(t, tools[0], `{}`))
	assert.ErrorContains(t, get.With(tag("Hsh", `toolbelt:"secret"`)).Err(), "no field Hsh")
	assert.Error(t, get.With(tag("Hash", `validate:"min=1"`)).Err())
	assert.Error(t, get.With(toolbelt.Required[account]("Name")).Err())
}

func TestSchemaForTakesAPointerType(t *testing.T) {
	assert.Contains(t, answer(t, tagged[state]("", toolbelt.SchemaFor[*state](`{"type":"string","maxLength":4}`)), `{"v":"closed"}`), "at most 4")
}

func TestWrappersInListsAndMapsTakeNull(t *testing.T) {
	list := tagged[[]sql.NullInt64](`validate:"dive,omitempty,min=1"`)
	assert.Contains(t, string(list.Spec().InputSchema), `"items":{"anyOf":[{"type":"integer","minimum":1},{"type":"null"}]}`)
	assert.Equal(t, `[1,null,3]`, answer(t, list, `{"v":[1,null,"3"]}`))
	assert.Contains(t, answer(t, list, `{"v":[null,0]}`), "v[1]: must be at least 1")
	assert.Equal(t, `{"a":null,"b":"null"}`, answer(t, tagged[map[string]sql.NullString](``), `{"v":{"a":null,"b":"null"}}`))
	assert.Contains(t, answer(t, tagged[[]sql.NullString](`validate:"dive,required"`), `{"v":[null]}`), "v[0]: must be a string")

	args, err := list.Args([]sql.NullInt64{{}, {Int64: 2, Valid: true}})
	require.NoError(t, err)
	assert.JSONEq(t, `{"v":[null,2]}`, args)
}

func TestAnOptionThatIsLeftOutOfTheQueryIsOptional(t *testing.T) {
	type options struct {
		PublicOnly bool `url:"-"`
	}
	assert.JSONEq(t, `{"PublicOnly":false}`, answer(t, mirror[options](), `{}`))
}

func TestASharedSupplyNeverLeavesItsFieldToTheModel(t *testing.T) {
	type scoped struct {
		TenantID string `json:"-"`
	}
	type renamed struct {
		TenantID string `json:"tenant"`
	}
	type wrapped struct{ Body scoped }
	tenant := toolbelt.Supply("TenantID", func(context.Context) (string, error) { return "acme", nil })
	for name, other := range map[string]*toolbelt.Callable{"under another JSON name": mirror[renamed](), "one level down": mirror[wrapped]()} {
		tools := toolbelt.WithAll([]*toolbelt.Callable{mirror[scoped](), other}, tenant)
		require.NoError(t, tools[0].Err())
		assert.ErrorContains(t, tools[1].Err(), "TenantID", name)
	}

	run := func(_ context.Context, in json.RawMessage) (any, error) { return in, nil }
	unrelated := toolbelt.Dynamic("list", "", json.RawMessage(`{"properties":{"by":{"enum":["TenantID"]}}}`), run)
	assert.Equal(t, `{}`, answer(t, toolbelt.WithAll([]*toolbelt.Callable{unrelated, mirror[scoped]()}, tenant)[0], `{}`))
}

func TestWriteOnlyAndPasswordFieldsAreSecrets(t *testing.T) {
	type login struct {
		User string `json:"user" writeOnly:"false" description:"Not the password"`
		A    string `json:"a" writeOnly:"true"`
		B    string `json:"b" format:"password"`
		C    string `json:"c" jsonschema:"writeOnly"`
	}
	assert.True(t, mirror[login]().Spec().HasSecrets)
	assert.Equal(t, `{"user":"ann"}`, answer(t, mirror[login](), `{"user":"ann","a":"one","b":"two","c":"three"}`))
}

func TestAHiddenFieldKeepsItsDefaultAndRules(t *testing.T) {
	type paging struct {
		Size int `json:"size" hidden:"true" default:"5"`
	}
	type search struct {
		Paging paging `json:"paging,omitzero"`
		Note   string `json:"note,omitempty" swaggerignore:"true" binding:"omitempty,min=2"`
	}
	assert.Equal(t, `{"paging":{"size":5}}`, answer(t, mirror[search](), `{}`))
	assert.Equal(t, `{"paging":{"size":5}}`, answer(t, mirror[search](), `{"paging":{}}`))

	type span struct {
		From int    `json:"from"`
		To   int    `json:"to" hidden:"true" default:"5" validate:"gtefield=From"`
		Key  string `json:"key" hidden:"true" default:"sk-1234567890" toolbelt:"secret"`
	}
	assert.True(t, mirror[span]().Spec().HasSecrets)
	assert.Equal(t, `{"from":4,"to":5}`, answer(t, mirror[span](), `{"from":4}`))
	assert.Contains(t, answer(t, mirror[span](), `{"from":9}`), "did not run")

	type member struct {
		Role string `json:"role" swaggerignore:"true" binding:"required"`
	}
	assert.ErrorContains(t, mirror[member]().Err(), "member.Role: it is hidden from the model")
}

func TestTheFieldsOfAHiddenStructKeepTheirDefaultsAndRules(t *testing.T) {
	type limits struct {
		Size int `json:"size" default:"5" validate:"min=1"`
	}
	type search struct {
		Limits limits `json:"limits" hidden:"true"`
	}
	assert.Equal(t, `{"limits":{"size":5}}`, answer(t, mirror[search](), `{}`))
	assert.NotContains(t, string(mirror[search]().Spec().InputSchema), "size")

	type owner struct {
		ID string `json:"id" binding:"required"`
	}
	type document struct {
		Owner owner `json:"owner" swaggerignore:"true"`
	}
	assert.ErrorContains(t, mirror[document]().Err(), "document.Owner: it is hidden from the model")
	unchecked := toolbelt.Tags[document](map[string]string{"Owner": `binding:"-"`})
	assert.NoError(t, mirror[document](unchecked).Err())
}

func TestATimeHasTheLayoutThatItsTagsGive(t *testing.T) {
	type booking struct {
		Day    time.Time    `json:"day,omitzero" format:"date"`
		Nights []time.Time  `json:"nights,omitempty" timeFormat:"2006-01-02"`
		Start  *time.Time   `json:"start,omitempty" time_format:"02.01.2006 15:04" time_location:"Europe/Berlin"`
		Paid   sql.NullTime `json:"paid,omitzero" format:"date"`
		Seen   time.Time    `json:"seen,omitzero" time_format:"unix"`
	}
	tool := mirror[booking]()
	require.NoError(t, tool.Err())
	assert.Contains(t, string(tool.Spec().InputSchema), `"day":{"type":"string","format":"date"}`)
	assert.Contains(t, string(tool.Spec().InputSchema), `31.01.2027 15:04`)
	assert.Contains(t, string(tool.Spec().OutputSchema), `"day":{"type":"string"}`)

	const args = `{"day":"2027-03-01","nights":["2027-03-02"],"start":"01.03.2027 14:00","paid":"2027-02-01","seen":"2027-01-01T10:00:00Z"}`
	res := tool.Call(t.Context(), args)
	require.Equal(t, args, res.Text)
	assert.Equal(t, time.Date(2027, 3, 1, 13, 0, 0, 0, time.UTC), res.Value.(booking).Start.UTC())
	encoded, err := tool.Args(res.Value)
	require.NoError(t, err)
	assert.Equal(t, args, encoded)

	assert.Contains(t, answer(t, tool, `{"day":"2027-03-01T23:30:00-08:00"}`), `day: must be a date such as "2027-01-31"`)
	assert.Contains(t, answer(t, tool, `{"day":"2027-02-30"}`), "did not run")

	for day, want := range map[time.Time]string{
		time.Date(2027, 3, 1, 9, 30, 0, 0, time.UTC):                "2027-03-01T09:30:00Z",
		time.Date(2027, 3, 1, 0, 0, 0, 0, time.FixedZone("", 3600)): "2027-03-01",
	} {
		get := toolbelt.Func("get", "", func(context.Context, struct{}) (booking, error) { return booking{Day: day}, nil })
		assert.Equal(t, `{"day":"`+want+`"}`, answer(t, get, `{}`))
	}

	type mail struct {
		Sent time.Time `json:"sent,omitzero" timeFormat:"Mon, 02 Jan 2006 15:04:05 MST"`
		Due  time.Time `json:"due,omitzero" time_format:"2006-01-02 15:04" time_location:"America/New_York"`
		Day  time.Time `json:"day,omitzero" time_format:"020106" time_location:"America/Santiago"`
	}
	for _, args := range []string{`{"sent":"Mon, 04 Jan 2027 10:00:00 UTC"}`, `{"day":"050927"}`} { // that day has no midnight
		assert.Equal(t, args, answer(t, mirror[mail](), args))
	}
	for _, args := range []string{`{"sent":"Mon, 04 Jan 2027 10:00:00 GMT+3"}`, `{"sent":"Mon, 04 Jan 2027 10:00:00 PST"}`, `{"sent":"Fri, 04 Jan 2027 10:00:00 GMT"}`, `{"due":"2027-03-14 02:30"}`} {
		assert.Contains(t, answer(t, mirror[mail](), args), "did not run", "package time would read another instant")
	}

	type mistaken struct {
		C time.Time `time_format:"2023-01-15"`
		A time.Time `time_format:"yyyy-mm-dd"`
		B time.Time `time_format:"2006" time_location:"Nowhere/Land"`
	}
	assert.ErrorContains(t, mirror[mistaken]().Err(), `"yyyy-mm-dd" is not a layout`)
	assert.ErrorContains(t, mirror[mistaken]().Err(), `"2023-01-15" is not a layout`)
	assert.ErrorContains(t, mirror[mistaken]().Err(), "Nowhere/Land")
	assert.ErrorContains(t, tagged[time.Time](`time_format:"20240102"`).Err(), "is not a layout")
}

func TestRequiredIsAboutOneStruct(t *testing.T) {
	type Paging struct{ Limit, Page int }
	type query struct {
		Paging
		Q string
	}
	type both struct {
		A query
		B Paging
	}
	text := answer(t, mirror[both](toolbelt.Required[query]("Q")), `{"A":{"Q":"x"},"B":{}}`)
	assert.Contains(t, text, "B.Limit: required")
	assert.NotContains(t, text, "A.Limit")

	twoLists := mirror[both](toolbelt.Required[Paging]("Limit"), toolbelt.Required[query]("Q"))
	assert.Contains(t, answer(t, twoLists, `{"A":{"Q":"x"},"B":{}}`), "B.Limit: required")
	assert.Contains(t, answer(t, twoLists, `{"A":{"Q":"x"},"B":{"Limit":1}}`), `"Limit":1`)
	assert.Contains(t, answer(t, mirror[query](toolbelt.Required[Paging]("Limit")), `{"Q":"x","Limit":1}`), `"Limit":1`)
}

func TestTheMinimumsOfTheAWSSDK(t *testing.T) {
	assert.Contains(t, answer(t, tagged[*string](`min:"3" type:"string"`), `{"v":"a"}`), "at least 3")
	assert.Contains(t, answer(t, tagged[*int64](`min:"1" type:"integer"`), `{"v":0}`), "at least 1")
}
