package calc_test

import (
	"context"
	"fmt"

	"github.com/toolbelt/toolbelt/toolkit/calc"
)

func ExampleNew() {
	calculate := calc.New()
	for _, args := range []string{`{"expression":"3999 * 0.85"}`, `{"expression":"100 / 3"}`, `{"expression":"sqrt(2)"}`} {
		fmt.Println(calculate.Call(context.Background(), args).Text)
	}
	// Output:
	// 3399.15
	// ≈ 33.3333333333333 (exactly 100/3)
	// ≈ 1.4142135623731
}
