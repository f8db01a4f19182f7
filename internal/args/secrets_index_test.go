package args_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt/internal/args"
	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/jsonx"
)

func TestSecretsInAWideUnionTakeStepsForOneVariant(t *testing.T) {
	const count = 1000
	union := new(args.Shape)
	var values, want []string
	for i := range count {
		variant := new(args.Shape)
		variant.SetProps([]args.Prop{
			{Name: "kind", Required: true, Shape: &args.Shape{Enum: []jsonx.Value{jsonx.NewString(fmt.Sprint("kind", i))}}},
			{Name: fmt.Sprint("key", i), Shape: &args.Shape{Secret: true}},
		})
		union.Variants = append(union.Variants, variant)
		values = append(values, fmt.Sprintf(`{"kind":"KIND%d","key%d":"secret%d","key%d":"public"}`, i, i, i, i+1))
		want = append(want, fmt.Sprint("secret", i))
	}
	union.IndexVariants()

	var meter deadline.Meter
	text := "[" + strings.Join(values, ",") + "]"
	assert.Equal(t, want, args.SentSecrets(text, []*args.Shape{{Items: union}}, 8, &meter))
	assert.Less(t, meter.Steps(), 20*count)
}

func TestASecretInBase64IsAlsoItsText(t *testing.T) {
	found := args.SentSecrets(`["aHVudGVyMjI=","hunter33"]`, []*args.Shape{{Secret: true}}, 8, new(deadline.Meter))
	assert.Equal(t, []string{"aHVudGVyMjI=", "hunter22", "hunter33"}, found)
}
