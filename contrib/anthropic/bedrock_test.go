package anthropic_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/bedrock"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/sjson"

	"github.com/toolbelt/toolbelt/internal/testkit/adaptertest"
)

// framed plays Bedrock in process: it streams a script's events in binary frames.
type framed struct{ script *scripted }

func (f framed) RoundTrip(r *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(r.Body)
	body, _ = sjson.SetBytes(body, "stream", true)
	r.Body = io.NopCloser(bytes.NewReader(body))
	response, err := f.script.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	events, _ := io.ReadAll(response.Body)

	var frames bytes.Buffer
	for line := range bytes.Lines(events) {
		event, isData := bytes.CutPrefix(line, []byte("data: "))
		if !isData {
			continue
		}
		var message eventstream.Message
		message.Headers.Set(":message-type", eventstream.StringValue("event"))
		message.Headers.Set(":event-type", eventstream.StringValue("chunk"))
		message.Payload, _ = json.Marshal(map[string][]byte{"bytes": bytes.TrimSpace(event)})
		if err := eventstream.NewEncoder().Encode(&frames, message); err != nil {
			return nil, err
		}
	}
	response.Header.Set("Content-Type", "application/vnd.amazon.eventstream")
	response.Body = io.NopCloser(&frames)
	return response, nil
}

func TestAStreamFromBedrock(t *testing.T) {
	for name, c := range map[string]struct {
		reply    adaptertest.Reply
		ran      string
		requests int
	}{
		"an empty object runs":    {adaptertest.ReplyOf("ship", `{}`), "ship", 2},
		"half an object does not": {adaptertest.ReplyOf("ship", `{"order":"A`), "", 2},
		"an answer ends the run":  {adaptertest.Calls("ship", "answer"), "ship", 1},
	} {
		t.Run(name, func(t *testing.T) {
			shop := adaptertest.NewShop(t)
			shop.AddAnswer(t)
			m := scriptOf(c.reply)
			client := anthropic.NewClient(
				bedrock.WithConfig(aws.Config{Region: "none", Credentials: credentials.NewStaticCredentialsProvider("none", "none", "")}),
				option.WithBaseURL("http://127.0.0.1"), option.WithHTTPClient(&http.Client{Transport: framed{m}}))
			messages, err := driveWith(t.Context(), t, shop.Registry, client, true, question())
			require.NoError(t, err)
			assert.Equal(t, c.ran, shop.Ran())
			assert.Len(t, m.requests, c.requests)
			assert.NotEmpty(t, messages[len(messages)-1].OfAssistant.Content[0].OfText.Text)
		})
	}
}
