package main

import (
	"bufio"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// asServer makes the test binary run the program instead of the tests.
const asServer = "TOOLBELT_TEST_AS_MCPSERVER"

func TestMain(m *testing.M) {
	if os.Getenv(asServer) != "" {
		main()
		return
	}
	m.Run()
}

func command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env = append(os.Environ(), asServer+"=1")
	return cmd
}

// startHTTP starts the program with -http, and returns its URL.
func startHTTP(t *testing.T) string {
	cmd := command(os.Args[0], "-http", ":0")
	log, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		assert.NoError(t, cmd.Process.Signal(os.Interrupt))
		assert.NoError(t, cmd.Wait())
	})
	line, err := bufio.NewReader(log).ReadString('\n')
	require.NoError(t, err)
	_, url, _ := strings.Cut(strings.TrimSpace(line), "serving ")
	require.Contains(t, url, "http://127.0.0.1:")
	return url
}

func TestGoClient(t *testing.T) {
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		t.Run("stdio/"+version, func(t *testing.T) {
			useNotebook(t, &sdk.CommandTransport{Command: command(os.Args[0]), TerminateDuration: time.Minute}, version)
		})
		t.Run("http/"+version, func(t *testing.T) { useNotebook(t, &sdk.StreamableClientTransport{Endpoint: startHTTP(t)}, version) })
	}
}

func useNotebook(t *testing.T, transport sdk.Transport, version string) {
	client := sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{
		ElicitationHandler: func(_ context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"approve": strings.Contains(req.Params.Message, `{"id":1}`)}}, nil
		},
	})
	session, err := client.Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	require.NoError(t, err)
	defer func() { assert.NoError(t, session.Close()) }()

	list, err := session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	assert.Len(t, list.Tools, 5)
	for _, step := range []struct{ tool, args, want string }{
		{"add_note", `{"text":"More tea"}`, `{"id":3,"text":"More tea"}`},
		{"delete_note", `{"id":1}`, `{"id":1,"text":"Buy tea"}`},
		{"delete_note", `{"id":1}`, "there is no note 1"},
		{"delete_note", `{"id":3}`, "denied"},
		{"search_notes", `{"query":"TEA","limit":"5"}`, `[{"id":3,"text":"More tea"}]`},
		{"draw_swatch", `{"red":255,"green":0,"blue":0}`, "image/png"},
		{"count_down", `{"tenths":1}`, "Time is up."},
	} {
		res, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: step.tool, Arguments: json.RawMessage(step.args)})
		require.NoError(t, err)
		assert.Contains(t, res.Content[0].(*sdk.TextContent).Text, step.want)
	}
}

func TestTypeScriptClient(t *testing.T) {
	if os.Getenv("TOOLBELT_TEST_NODE") != "1" {
		t.Skip("run npm ci in tsclient, and set TOOLBELT_TEST_NODE=1")
	}
	check := func(t *testing.T, server string) {
		out, err := command("node", "tsclient/check.mjs", server).CombinedOutput()
		require.NoError(t, err, string(out))
		assert.Contains(t, string(out), "all checks passed")
	}
	t.Run("stdio", func(t *testing.T) { check(t, os.Args[0]) })
	t.Run("http", func(t *testing.T) { check(t, startHTTP(t)) })
}
