package jsonx_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/internal/jsonx"
)

func TestArenaReadsDocumentsInTurn(t *testing.T) {
	documents := []string{
		`{"a":[1,2,{"b":[]}],"c":{"d":null}}`,
		"[" + strings.Repeat("1,", 5000) + "2]",
		`{"rows":[` + strings.Repeat(`{"id":1,"tags":["x"]},`, 700) + "{}]}",
		`[[1],[2]]`,
	}
	var arena jsonx.Arena
	var clones []jsonx.Value
	for _, text := range documents {
		_, err := arena.Parse(`{"a":[1,{"cut":`)
		require.Error(t, err)
		v, err := arena.Parse(text)
		require.NoError(t, err)
		assert.Equal(t, text, v.String())
		clones = append(clones, v.Clone())
	}
	for i := range clones {
		assert.Equal(t, documents[i], clones[i].String())
	}
}

func TestArenaListsDoNotOverlap(t *testing.T) {
	v, err := new(jsonx.Arena).Parse(`[[1],[2]]`)
	require.NoError(t, err)
	v.Items[0].Items = append(v.Items[0].Items, jsonx.NewBool(true))
	assert.Equal(t, `[[1,true],[2]]`, v.String())
}
