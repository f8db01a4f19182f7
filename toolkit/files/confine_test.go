//go:build unix

package files_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolbelt/toolbelt/toolkit/files"
	"github.com/toolbelt/toolbelt/toolkit/internal/calltest"
)

// refusedByAll checks that no tool touches path, and that each gives the reason.
func refusedByAll(t *testing.T, tools calltest.Tools, path, reason string) {
	t.Helper()
	for name, call := range map[string]args{
		"read_file":    {},
		"list_files":   {},
		"search_files": {"pattern": "secret"},
		"write_file":   {"content": "x", "overwrite": true},
		"edit_file":    {"old_text": "secret", "new_text": "x"},
	} {
		call["path"] = path
		assert.Contains(t, tools.Fails(t, name, call), reason, "%s %s", name, path)
	}
}

// neverMoved checks that nothing is moved from or to path, and that it is not deleted. The folder must hold "movable".
func neverMoved(t *testing.T, tools calltest.Tools, path, reason string) {
	t.Helper()
	assert.Contains(t, tools.Fails(t, "move_file", args{"path": path, "new_path": "moved"}), reason, path)
	assert.Contains(t, tools.Fails(t, "move_file", args{"path": "movable", "new_path": path}), reason, path)
	assert.Contains(t, tools.Fails(t, "delete_file", args{"path": path, "recursive": true}), reason, path)
}

func TestNothingLeadsOutOfTheFolder(t *testing.T) {
	outside := calltest.Folder(t, map[string]string{"key": "secret"})
	tools, dir := open(t, writable, map[string]string{"sub/a": "", "movable": ""})
	up, err := filepath.Rel(dir, outside)
	require.NoError(t, err)
	for link, target := range map[string]string{"absolute": outside + "/key", "relative": up + "/key", "folder": up, "dangling": up + "/new", "loop": "loop"} {
		require.NoError(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	for _, path := range []string{outside + "/key", up + "/key", "sub/../" + up + "/key", "absolute", "relative", "folder/key", "folder/new", "dangling", ".."} {
		refusedByAll(t, tools, path, "outside the folder")
	}
	for _, path := range []string{outside + "/key", up + "/key", "folder/key", ".."} {
		neverMoved(t, tools, path, "outside the folder")
	}
	refusedByAll(t, tools, "loop", "too many levels")
	assert.Equal(t, "No match. Text files searched: 2.", tools.OK(t, "search_files", args{"pattern": "secret"}))
	assert.NotContains(t, tools.OK(t, "list_files", args{"recursive": true}), "key")
	assert.Equal(t, "Moved relative to renamed.", tools.OK(t, "move_file", args{"path": "relative", "new_path": "renamed"}))
	assert.Equal(t, "Deleted folder.", tools.OK(t, "delete_file", args{"path": "folder/", "recursive": true}))
	assert.Equal(t, "secret", content(t, outside, "key"))
	assert.NoFileExists(t, filepath.Join(outside, "new"))
}

func TestHiddenNames(t *testing.T) {
	tree := map[string]string{".git/config": "secret", "app/.env": "secret", ".env.local": "secret", "notes.DB": "secret", "movable": ""}
	tools, dir := open(t, files.Config{Write: true, Hide: []string{"*.db"}}, tree)
	require.NoError(t, os.Symlink(".git", filepath.Join(dir, "alias")))
	for _, path := range []string{".git/config", ".git/hooks/pre-commit", ".GIT/config", "alias/config", "app/.env", ".env.local", "notes.DB"} {
		refusedByAll(t, tools, path, "does not allow")
		neverMoved(t, tools, path, "does not allow")
	}
	assert.Contains(t, tools.Fails(t, "delete_file", args{"path": "app", "recursive": true}), "does not allow")
	assert.Contains(t, tools.Fails(t, "move_file", args{"path": "app", "new_path": "other"}), "does not allow")
	assert.Equal(t, "alias (link)\napp/\nmovable (0 bytes)", tools.OK(t, "list_files", args{"recursive": true}))
	assert.Contains(t, tools.OK(t, "search_files", args{"pattern": "secret"}), "No match")

	tools, _ = open(t, files.Config{ShowSensitive: true}, tree)
	assert.Contains(t, tools.OK(t, "read_file", args{"path": "app/.env"}), "secret")
}

func TestAPipeIsNeverOpened(t *testing.T) {
	tools, dir := open(t, writable, nil)
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	assert.Contains(t, tools.Fails(t, "read_file", args{"path": "pipe"}), "not a regular file")
	assert.Contains(t, tools.Fails(t, "read_file", args{"path": "pipe/a"}), "not a directory")
	assert.Contains(t, tools.Fails(t, "write_file", args{"path": "pipe", "content": "", "overwrite": true}), "not a regular file")
	assert.Contains(t, tools.OK(t, "search_files", args{"pattern": "a"}), "Left out pipe")
	assert.Equal(t, "pipe (not a regular file)", tools.OK(t, "list_files", args{"path": "pipe"}))
}

func TestAChangeKeepsModeOwnerAndLinks(t *testing.T) {
	tools, dir := open(t, writable, map[string]string{"bin/run": "a", "locked": "a"})
	script := filepath.Join(dir, "bin/run")
	require.NoError(t, os.Chmod(script, 0o775))
	owner := os.Getuid()
	if owner == 0 {
		owner = 1234
		require.NoError(t, os.Chown(script, owner, owner))
	}
	require.NoError(t, os.Symlink("bin/run", filepath.Join(dir, "link")))

	tools.OK(t, "edit_file", args{"path": "link", "old_text": "a", "new_text": "b"})
	tools.OK(t, "write_file", args{"path": "link", "content": "c", "overwrite": true})
	assert.Equal(t, "c", content(t, dir, "bin/run"))
	info, err := os.Stat(script)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o775), info.Mode())
	assert.EqualValues(t, owner, info.Sys().(*syscall.Stat_t).Uid)

	require.NoError(t, os.Chmod(filepath.Join(dir, "locked"), 0o444))
	assert.Contains(t, tools.Fails(t, "edit_file", args{"path": "locked", "old_text": "a", "new_text": "b"}), "read-only")
}

func TestANameCannotForgeALine(t *testing.T) {
	tools, _ := open(t, files.Config{}, map[string]string{"a\nb": ""})
	assert.Equal(t, `"a\nb" (0 bytes)`, tools.OK(t, "list_files", args{}))
}

func TestAMoveNeverReplacesALink(t *testing.T) {
	tools, dir := open(t, writable, map[string]string{"a": "1"})
	require.NoError(t, os.Symlink("nowhere", filepath.Join(dir, "dangling")))
	assert.Contains(t, tools.Fails(t, "move_file", args{"path": "a", "new_path": "dangling"}), "already exists")
	if os.Link(filepath.Join(dir, "a"), filepath.Join(dir, "A")) == nil { // else the file system ignores letter case
		assert.Contains(t, tools.Fails(t, "move_file", args{"path": "a", "new_path": "A"}), "already exists")
	}
}

func TestAPathMeansTheSameFileToEveryTool(t *testing.T) {
	tools, dir := open(t, writable, map[string]string{"f": "outer", "real/f": "inner", "real/sub/g": ""})
	require.NoError(t, os.Symlink("real/sub", filepath.Join(dir, "link")))
	assert.Contains(t, tools.OK(t, "read_file", args{"path": "link/../f"}), "inner")
	assert.Equal(t, "Deleted real/f.", tools.OK(t, "delete_file", args{"path": "link/../f"}))
	assert.Equal(t, "Deleted link.", tools.OK(t, "delete_file", args{"path": "link/", "recursive": true}))
	assert.Equal(t, "outer", content(t, dir, "f"))
	assert.FileExists(t, filepath.Join(dir, "real/sub/g"))
}

// Package managers and backups link one file into many folders.
func TestAChangeDoesNotPassThroughAHardLink(t *testing.T) {
	tools, dir := open(t, writable, nil)
	outside := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(outside, "store"), []byte("old"), 0o600))
	for tool, call := range map[string]args{
		"edit_file":  {"path": "edited", "old_text": "old", "new_text": "new"},
		"write_file": {"path": "written", "content": "new", "overwrite": true},
	} {
		name := call["path"].(string)
		require.NoError(t, os.Link(filepath.Join(outside, "store"), filepath.Join(dir, name)))
		result := tools.OK(t, tool, call)
		assert.Equal(t, "new", content(t, dir, name))
		assert.Equal(t, "old", content(t, outside, "store"))
		assert.Contains(t, result, "hard link")
	}
}
