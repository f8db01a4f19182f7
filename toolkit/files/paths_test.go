package files_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/toolkit/files"
	"github.com/toolbelt/toolbelt/toolkit/internal/calltest"
)

func TestSecretsAreHiddenAndTemplatesAreNot(t *testing.T) {
	for name, isSecret := range map[string]bool{
		".envrc": true, "prod.env": true, ".env.production": true, ".env-local": true, ".env.bak": true, ".npmrc": true, "id_rsa": true,
		"keys/id_ed25519_work": true, "server.key": true, "example.com.key": true, "tls.pem": true, ".aws/credentials": true,
		".docker/config.json": true, "infra/terraform.tfstate.backup": true, "config/secrets.yml": true, "client_secret_1.json": true,
		"#.env#": true, ".env copy": true, "id_rsa (1)": true, "credentials (2).json": true, "prod.env.local": true, "prod.tfvars": true,
		"secrets.prod.yaml": true, "terraform.tfstate.1700.backup": true, "ann_accessKeys.csv": true, "example.key": true,
		".python_history": true, "k8s/secret.yaml": true, "secrets.properties": true, "api.token": true, "office.ovpn": true,
		".codex/auth.json": true, "prod.tfvars.json": true, "android/key.properties": true,

		".env.example": false, ".env.local.sample": false, "example.env": false, ".envrc.template": false, "id_rsa.pub": false,
		"env.go": false, "key.go": false, "id_rsa_test.go": false, ".environment.md": false, ".docker/Dockerfile": false, "config.json": false,
		"chart/templates/secrets.yaml": false, "secrets.example.yaml": false, "example.tfvars": false, "vite.env.d.ts": false, "~": false,
		"locales/en/auth.json": false, "token.go": false, "secret.go": false, "chart/templates/secret.yaml": false, "example.tfvars.json": false,
	} {
		tools, _ := open(t, files.Config{}, map[string]string{name: "token"})
		assert.Equal(t, isSecret, tools.Result(t, "read_file", args{"path": name}).IsError(), name)
		assert.Equal(t, isSecret, tools.OK(t, "search_files", args{"pattern": "token"}) != name+":1:token", name)
	}
}

func TestAPrivateKeyIsHiddenUnderAnyName(t *testing.T) {
	key := calltest.PrivateKey(t)
	tools, _ := open(t, writable, map[string]string{
		"deploy":       key,
		"account.json": `{"type": "service_account", "private_key": ` + strconv.Quote(key) + "}",
	})
	assert.Contains(t, tools.OK(t, "search_files", args{"pattern": "BEGIN"}), "No match")
	for tool, call := range map[string]args{
		"read_file": {}, "search_files": {"pattern": "A"}, "edit_file": {"old_text": "BEGIN KEY", "new_text": ""},
		"write_file": {"content": "", "overwrite": true}, "move_file": {"new_path": "other"}, "delete_file": {},
	} {
		call["path"] = "deploy"
		assert.Contains(t, tools.Fails(t, tool, call), "does not allow", tool)
	}
}

func TestAPrivateKeyIsHiddenHoweverItWasSaved(t *testing.T) {
	key := calltest.PrivateKey(t)
	certificate := "subject=CN = example\n-----BEGIN CERTIFICATE-----\n" + strings.Repeat(strings.Repeat("A", 64)+"\n", 30) + "-----END CERTIFICATE-----\n"
	for name, content := range map[string]string{
		"BOM":           "\ufeff" + key,
		"UTF-16":        "\xff\xfe" + strings.Join(strings.Split(key, ""), "\x00") + "\x00",
		"CRLF":          strings.ReplaceAll(key, "\n", "\r\n"),
		"CR":            strings.ReplaceAll(key, "\n", "\r"),
		"after a chain": strings.Repeat(certificate, 3) + key,
		"PuTTY":         "PuTTY-User-Key-File-3: ssh-ed25519\nPrivate-Lines: 1\nAAAA\n",
		"age":           "# created: today\nAGE-SECRET-KEY-1AAAA\n",
	} {
		tools, _ := open(t, files.Config{}, map[string]string{"deploy.txt": content})
		assert.Contains(t, tools.Fails(t, "read_file", args{"path": "deploy.txt"}), "does not allow", name)
		assert.Contains(t, tools.OK(t, "search_files", args{"pattern": "A"}), "No match", name)
	}
}

func TestAMistypedPathGetsASuggestion(t *testing.T) {
	tools, _ := open(t, files.Config{}, map[string]string{"src/server.go": "", "src/util/parse.ts": "", "README.md": "", ".env": "", "vendor/lib/deep.go": ""})
	for path, want := range map[string]string{
		"src/sever.go":       `did you mean "src/server.go"?`,
		"scr/server.go":      `did you mean "src/server.go"?`,
		"parse.js":           `did you mean "src/util/parse.ts"?`,
		"readme":             `did you mean "README.md"?`,
		`src\server.go`:      `did you mean "src/server.go"?`,
		"vendor/lib/deeq.go": `did you mean "vendor/lib/deep.go"?`,
		".emv":               "list the folder",
	} {
		assert.Contains(t, tools.Fails(t, "read_file", args{"path": path}), want)
	}
}

func TestANameThatLooksTheSameMatches(t *testing.T) {
	tools, _ := open(t, writable, map[string]string{"Ann’s/Shot 9\u202fPM.txt": "one", "cafe\u0301.txt": "two"})
	assert.Contains(t, tools.OK(t, "read_file", args{"path": "Ann's/Shot 9 PM.txt"}), "one")
	assert.Contains(t, tools.OK(t, "read_file", args{"path": "café.txt"}), "two")
	assert.Contains(t, tools.Fails(t, "write_file", args{"path": "café.txt", "content": ""}), "already exists")
	assert.Contains(t, tools.Fails(t, "delete_file", args{"path": "Ann's"}), "U+2019")
	assert.Contains(t, tools.OK(t, "list_files", args{"glob": "*9 PM*"}), "Shot")
}

func TestAPathFromAnotherSystemCreatesNothing(t *testing.T) {
	tools, _ := open(t, writable, map[string]string{"a": ""})
	for _, path := range []string{"D:\tmp\new", "D:/tmp/new", "~/notes", "new/a\tb"} {
		assert.True(t, tools.Result(t, "write_file", args{"path": path, "content": "x"}).IsError(), path)
		assert.True(t, tools.Result(t, "move_file", args{"path": "a", "new_path": path}).IsError(), path)
	}
	assert.Equal(t, "a (0 bytes)", tools.OK(t, "list_files", args{}))
}

func TestMove(t *testing.T) {
	tools, dir := open(t, writable, map[string]string{"a": "1", "b": "2", "sub/c": "3"})
	for want, call := range map[string]args{
		"already exists;":   {"path": "a", "new_path": "b"},
		`give "sub/a"`:      {"path": "a", "new_path": "sub"},
		"inside what":       {"path": "sub", "new_path": "sub/deep/er"},
		"top folder":        {"path": ".", "new_path": "x"},
		"it does not exist": {"path": "absent", "new_path": "new/x"},
	} {
		assert.Contains(t, tools.Fails(t, "move_file", call), want)
	}
	assert.Equal(t, "Moved a to new/deep/A.", tools.OK(t, "move_file", args{"path": filepath.Join(dir, "a"), "new_path": "new/deep/A"}))
	assert.Equal(t, "Moved b to sub/b.", tools.OK(t, "move_file", args{"path": "b", "new_path": "sub/"}))
	tools.OK(t, "move_file", args{"path": "sub", "new_path": "other"})
	assert.Equal(t, "new/deep/A:1:1\nother/b:1:2\nother/c:1:3", tools.OK(t, "search_files", args{"pattern": ".", "regex": true}))
}

func TestDelete(t *testing.T) {
	tools, _ := open(t, writable, map[string]string{"a": "", "sub/b": "", "sub/deep/c": ""})
	assert.Contains(t, tools.Fails(t, "delete_file", args{"path": "sub"}), "holds 3 items; set recursive")
	assert.Contains(t, tools.Fails(t, "delete_file", args{"path": "sub/..", "recursive": true}), "top folder")
	assert.Equal(t, "Deleted a.", tools.OK(t, "delete_file", args{"path": "a"}))
	assert.Equal(t, "Deleted sub and the 3 items in it.", tools.OK(t, "delete_file", args{"path": "sub", "recursive": true}))
	assert.Equal(t, "The folder is empty.", tools.OK(t, "list_files", args{}))
}

func TestNothingIsDeletedWithoutAnApprover(t *testing.T) {
	dir := calltest.Folder(t, map[string]string{"a": "1"})
	tools, err := files.New(dir, writable)
	require.NoError(t, err)
	registry := toolbelt.NewRegistry()
	require.NoError(t, registry.Add(tools...))
	result := registry.Call(t.Context(), toolbelt.Call{Name: "delete_file", Args: `{"path":"a"}`})
	assert.Contains(t, result.Text, "approval")
	assert.Equal(t, "1", content(t, dir, "a"))
}
