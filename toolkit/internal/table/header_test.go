package table_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolbelt/toolbelt/toolkit/internal/table"
)

func TestDelimitedHeader(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		want    table.Header
	}{
		"plain":            {"a,b\n1,2\n", table.Header{Text: "a,b", Line: 1}},
		"only text":        {"a,b\nx,y\nz,1\n", table.Header{Text: "a,b", Line: 1}},
		"empty corner":     {",a,b\nx,1,2\n", table.Header{Text: ",a,b", Line: 1}},
		"years":            {"shop,2025,2026\nx,1,2\n", table.Header{Text: "shop,2025,2026", Line: 1}},
		"title":            {"Sales, by shop\n\na;b\n1,5;2\n3,5;4\n", table.Header{Text: "a;b", Line: 3}},
		"padded title":     {"Sales,,\n,,\na,b,c\n1,2,3\n", table.Header{Text: "a,b,c", Line: 3}},
		"fields above":     {"Account,123\nPeriod,May\na,b,c\n1,2,3\n", table.Header{Text: "a,b,c", Line: 3}},
		"title with comma": {"Sales, by shop\na,b\n1,2\n", table.Header{Text: "a,b", Line: 2}},
		"break in a name":  {"\"a\n(kg)\",b\n1,2\n", table.Header{Text: "\"a\n(kg)\",b", Line: 2}},
		"notes beside":     {"a,b,,,\n1,2,x,y,z\n3,4,,,\n", table.Header{Text: "a,b,,,", Line: 1}},
		"a name for two":   {"Size,,Brand,\nbig,19,HP,200\nsmall,24,Dell,450\n", table.Header{Text: "Size,,Brand,", Line: 1}},
		"one column":       {"a\n1\n", table.Header{}},
		"empty":            {"", table.Header{}},
	} {
		assert.Equal(t, c.want, table.DelimitedHeader(c.content), name)
	}
}
