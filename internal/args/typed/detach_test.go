package typed_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAShortStringDoesNotHoldOnToALongCall(t *testing.T) {
	type upload struct {
		ID     string            `json:"id"`
		Note   string            `json:"note"`
		Size   json.Number       `json:"size"`
		Labels map[string]string `json:"labels"`
		Extra  any               `json:"extra"`
		Body   string            `json:"body"`
	}
	note := strings.Repeat("n", 500)
	args := `{"id":"a1","note":"` + note + `","size":12,"labels":{"k":"v"},"extra":{"x":"y"},"body":"` + strings.Repeat("b", 100_000) + `"}`
	in, ok := mirror[upload]().Call(t.Context(), args).Value.(upload)
	require.True(t, ok)

	kept := []string{in.ID, in.Note, in.Size.String()}
	for key, value := range in.Labels {
		kept = append(kept, key, value)
	}
	for key, value := range in.Extra.(map[string]any) {
		kept = append(kept, key, value.(string))
	}
	require.Equal(t, []string{"a1", note, "12", "k", "v", "x", "y"}, kept)
	addressOf := func(s string) uintptr { return uintptr(unsafe.Pointer(unsafe.StringData(s))) }
	for _, s := range kept {
		offset := addressOf(s) - addressOf(args)
		assert.Greater(t, offset, uintptr(len(args)), "%.10s lies in the call's text", s)
	}
}
