package bedrock_test

import (
	"context"
	"fmt"
	"log"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/document"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/bedrock"
	"github.com/toolbelt/toolbelt/provider"
)

func weatherTools() *toolbelt.Registry {
	type args struct {
		City string `json:"city"`
	}
	reg := toolbelt.NewRegistry()
	if err := reg.Add(toolbelt.Func("weather", "Get a city's weather.",
		func(_ context.Context, in args) (string, error) { return "Sunny in " + in.City, nil })); err != nil {
		log.Fatal(err)
	}
	return reg
}

func ExampleAdapter_ToolConfig() {
	config, err := bedrock.Adapter{}.ToolConfig(weatherTools(), provider.Choice{Mode: provider.Required})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %T\n", *config.Tools[0].(*types.ToolMemberToolSpec).Value.Name, config.ToolChoice)
	// Output: weather *types.ToolChoiceMemberAny
}

func ExampleAdapter_Turn() {
	// This is what the client's Converse returns when the model calls a tool.
	call := types.ToolUseBlock{ToolUseId: aws.String("t1"), Name: aws.String("weather"), Input: document.NewLazyDocument(map[string]any{"city": "Oslo"})}
	reply := types.Message{Content: []types.ContentBlock{&types.ContentBlockMemberToolUse{Value: call}}}
	out := &bedrockruntime.ConverseOutput{StopReason: types.StopReasonToolUse, Output: &types.ConverseOutputMemberMessage{Value: reply}}

	var adapter bedrock.Adapter
	turn, err := adapter.Turn(out)
	if err != nil {
		log.Fatal(err)
	}
	results := weatherTools().CallAll(context.Background(), turn.Calls)
	answers, err := adapter.Messages(results)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].Text)
	fmt.Println(turn.Messages[0].Role, answers[0].Role)
	// Output:
	// Sunny in Oslo
	// assistant user
}

func ExampleAdapter_OutputConfig() {
	answer := toolbelt.Answer[[]int]("primes", "The primes.")
	config, err := bedrock.Adapter{}.OutputConfig(answer) // for the request's OutputConfig
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(config.TextFormat.Type)
	// Output: json_schema
}

func ExampleAdapter_StreamTurn() {
	ctx := context.Background()
	client := bedrockruntime.New(bedrockruntime.Options{Region: "us-east-1"}) // with your credentials
	out, err := client.ConverseStream(ctx, &bedrockruntime.ConverseStreamInput{ /* the model, messages and tools */ })
	if err != nil {
		log.Fatal(err)
	}
	turn, err := bedrock.Adapter{}.StreamTurn(out, func(d provider.Delta) { fmt.Print(d.Text) })
	if err != nil {
		log.Fatal(err)
	}
	for _, res := range weatherTools().CallAll(ctx, turn.Calls) {
		fmt.Println(res.Text)
	}
}
