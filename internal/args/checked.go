package args

import (
	"reflect"
	"slices"

	"github.com/toolbelt/toolbelt/internal/deadline"
	"github.com/toolbelt/toolbelt/internal/safetext"
)

// Checked is the arguments of a call that has passed. Nothing in it changes.
type Checked struct {
	Gate     *Gate
	Text     string
	Supplied []any
	Secrets  *safetext.Secrets // the gate's, and the call's own
}

// Rewrite is [Checker.Rewrite].
func (c Checked) Rewrite(purpose Purpose, meter *deadline.Meter) (string, error) {
	return c.Gate.Checker.Rewrite(c.Text, c.Supplied, purpose, meter)
}

// secretsIn returns the secrets of a supplied value. The tool's definition may not know its type.
func (g *Gate) secretsIn(supplied any) []string { return g.Types.Secrets(reflect.ValueOf(supplied)) }

// isWorthAWalk reports whether to look for secrets in a supplied value on each call.
// Unless it is encoded anyway, it may be a client or a map that is in use.
func (g *Gate) isWorthAWalk(supplied any) bool {
	if supplied == nil {
		return false
	}
	return g.Traits.EncodesSupplied || g.Types.Of(reflect.TypeOf(supplied)).HoldsSecrets()
}

// Shown is arguments as a person may see them.
type Shown struct {
	JSON string

	// HidesOthers is set if the value of a secret field stands in another argument
	// too. Masking it there has hidden a part of what the tool will do.
	HidesOthers bool
}

// Show returns the arguments as the tool gets them, with secrets masked and invisible characters escaped.
func (c Checked) Show(meter *deadline.Meter) (Shown, error) {
	c.Supplied = slices.Clone(c.Supplied)
	for i, value := range c.Supplied {
		if c.Gate.secretsIn(value) != nil {
			c.Supplied[i] = safetext.Redacted
		}
	}
	text, err := c.Rewrite(ToShow, meter)
	if err != nil {
		return Shown{}, err
	}
	if c.Gate.Traits.HasSecrets {
		text = Mask(text, c.Gate.Checker.SecretShapes(), meter)
	}
	scrubbed := safetext.ScrubJSON(text, c.Secrets, meter)
	hidesOthers := scrubbed != text && scrubbed != safetext.ScrubJSON(text, c.Gate.Secrets, meter)
	if meter.Err() != nil {
		return Shown{}, meter.Err()
	}
	return Shown{safetext.RevealJSON(scrubbed), hidesOthers}, nil
}
