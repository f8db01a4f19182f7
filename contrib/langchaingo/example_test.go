package langchaingo_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/tools"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/langchaingo"
	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
)

func ExampleNewExecutor() {
	ctx := context.Background()
	reg := toolbelt.NewRegistry()
	shout := func(_ context.Context, text string) (string, error) { return strings.ToUpper(text), nil }
	if err := reg.Add(toolbelt.Func("shout", "Write text in capitals.", shout, toolbelt.Arg("text", ""))); err != nil {
		log.Fatal(err)
	}
	model := replying(adaptertest.ReplyOf("shout", `{"text":"hello"}`)) // any llms.Model; this one is scripted

	executor, err := langchaingo.NewExecutor(reg, func(list []tools.Tool) agents.Agent {
		return agents.NewOpenAIFunctionsAgent(model, list)
	})
	if err != nil {
		log.Fatal(err)
	}
	answer, err := chains.Run(ctx, executor, "Shout hello.")
	fmt.Println(answer, err)
	// Output: HELLO <nil>
}
