// Bedrock runs an agent loop with the AWS SDK's Converse. It talks to a scripted
// server on the loopback interface, or to Bedrock if AWS_BEARER_TOKEN_BEDROCK
// holds an API key.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
	"github.com/aws/smithy-go/auth/bearer"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/bedrock"
	"github.com/toolbelt/toolbelt/examples/integrations/internal/demo"
	"github.com/toolbelt/toolbelt/provider"
	"github.com/toolbelt/toolbelt/provider/providertest"
)

var (
	adapter bedrock.Adapter
	model   = flag.String("model", "us.amazon.nova-2-lite-v1:0", "the model to ask")
	region  = flag.String("region", "us-east-1", "the AWS region")
)

func main() {
	stream := flag.Bool("stream", false, "stream the replies")
	flag.Parse()

	var options bedrockruntime.Options
	if key := os.Getenv("AWS_BEARER_TOKEN_BEDROCK"); key != "" {
		options = withKey(key)
	} else {
		server := demo.Serve(providertest.Bedrock)
		defer server.Close()
		options = scripted(server.URL)
	}
	demo.Report(run(context.Background(), bedrockruntime.New(options), demo.Tools(), *stream))
}

func withKey(key string) bedrockruntime.Options {
	return bedrockruntime.Options{
		Region:                  *region,
		AuthSchemePreference:    []string{"httpBearerAuth"},
		BearerAuthTokenProvider: bearer.StaticTokenProvider{Token: bearer.Token{Value: key}},
	}
}

func scripted(url string) bedrockruntime.Options {
	return bedrockruntime.Options{
		Region: *region, BaseEndpoint: &url, HTTPClient: smithyhttp.ClientDoFunc(readOnlyBody),
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "none", SecretAccessKey: "none"}, nil
		}),
	}
}

// readOnlyBody hides the request body's WriteTo. The SDK's fails once a response
// has come, and net/http then drops the connection if the server was very quick.
func readOnlyBody(r *http.Request) (*http.Response, error) {
	r.Body = io.NopCloser(struct{ io.Reader }{r.Body})
	return http.DefaultClient.Do(r)
}

func run(ctx context.Context, client *bedrockruntime.Client, reg *toolbelt.Registry, stream bool) (string, error) {
	messages := []types.Message{{
		Role:    types.ConversationRoleUser,
		Content: []types.ContentBlock{&types.ContentBlockMemberText{Value: demo.Question}},
	}}
	for range demo.MaxTurns {
		tools, err := adapter.ToolConfig(reg, provider.Choice{})
		if err != nil {
			return "", err
		}

		turn, err := ask(ctx, client, messages, tools, stream)
		switch {
		case errors.Is(err, provider.ErrAskAgain):
			log.Println(err)
		case err != nil:
			return turn.Text, err
		case len(turn.Calls) == 0 && turn.CutOff:
			return turn.Text, fmt.Errorf("the answer was cut off: %s", turn.StopReason)
		case len(turn.Calls) == 0:
			return turn.Text, nil
		}
		results := reg.CallAll(ctx, turn.Calls)
		for slices.ContainsFunc(results, demo.AwaitsDecision) {
			results = reg.ResumeAll(ctx, turn.Calls, results, demo.Decide)
		}
		for _, res := range results {
			if res.Final {
				return res.Value.(demo.Reply).Text, nil
			}
		}
		answers, err := adapter.Messages(results)
		if err != nil {
			return "", err
		}
		messages = slices.Concat(messages, turn.Messages, answers)
	}
	return "", demo.ErrTurns
}

func ask(ctx context.Context, client *bedrockruntime.Client, messages []types.Message, tools *types.ToolConfiguration, stream bool) (bedrock.Turn, error) {
	if stream {
		out, err := client.ConverseStream(ctx, &bedrockruntime.ConverseStreamInput{ModelId: model, Messages: messages, ToolConfig: tools})
		if err != nil {
			return bedrock.Turn{}, err
		}
		return adapter.StreamTurn(out, demo.Watch)
	}
	out, err := client.Converse(ctx, &bedrockruntime.ConverseInput{ModelId: model, Messages: messages, ToolConfig: tools})
	if err != nil {
		return bedrock.Turn{}, err
	}
	return adapter.Turn(out)
}
