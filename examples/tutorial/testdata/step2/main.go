package main

import (
	"context"
	"fmt"
)

func main() {
	fmt.Println(string(trackTool.Spec().InputSchema))

	for _, args := range []string{`{"number":7}`, `{"Number":"7"}`, `{"number":0}`, `{"number":99}`} {
		res := trackTool.Call(context.Background(), args)
		fmt.Printf("%s -> %s: %s\n", args, res.Status, res.Text)
	}
}
