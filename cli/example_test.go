package cli_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/cli"
)

func ExampleProgram() {
	type args struct {
		Text  string `json:"text" description:"What to repeat"`
		Times int    `json:"times" description:"How often" validate:"min=1,max=9"`
	}
	reg := toolbelt.NewRegistry()
	err := reg.Add(toolbelt.Func("repeat", "Say some text several times.", func(_ context.Context, in args) (string, error) {
		return strings.Repeat(in.Text, in.Times), nil
	}, toolbelt.ReadOnly()))
	if err != nil {
		log.Fatal(err)
	}

	ctx := toolbelt.WithCaller(context.Background(), "operator")
	code := cli.Program{Registry: reg}.Run(ctx, []string{"call", "repeat", "text=ab", "times=3"})
	fmt.Println("exit code", code)
	// Output:
	// ababab
	// exit code 0
}

// This is a whole program. Run it as "greeter call greet name=Ann", or as "greeter help".
func ExampleMain() {
	greet := func(_ context.Context, name string) (string, error) { return "Hello, " + name, nil }
	cli.Main(toolbelt.Func("greet", "Greet someone.", greet, toolbelt.Arg("name", `description:"Whom to greet"`)))
}
