// Package files has tools that read, list, search and, when enabled, change the
// files of one folder. Every access goes through [os.Root], so neither ".." nor
// a symbolic link leads out of it.
//
// Text of any size is read and searched, and so are PDF and Office files. The
// usual homes of secrets are hidden, and a private key, an API token or a password within a file is masked.
package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/toolkit/internal/disk"
)

// Config adjusts the tools. The zero value is read-only.
type Config struct {
	// Write adds write_file, edit_file, move_file and delete_file. The last is destructive, so each call needs approval.
	Write bool

	// Hide lists more names that can be neither seen nor changed, at any depth,
	// in any letter case. They are [path.Match] patterns such as "*.sqlite".
	Hide []string

	// ShowSensitive shows .git, private keys, API tokens, passwords and the usual homes of secrets, such as .env and .aws.
	ShowSensitive bool

	// MaxFileBytes is the largest file that is read, searched or written. Zero means that text of any
	// size is read and searched, and that a file to be written, edited or converted may have 32 MiB.
	MaxFileBytes int64
}

// changing orders changes, so that two edits of one file do not undo each other.
var changing sync.Mutex

// New returns read_file, list_files and search_files for the folder dir, and
// with [Config.Write] also write_file, edit_file, move_file and delete_file.
func New(dir string, config Config) ([]*toolbelt.Callable, error) {
	dir, err := disk.Folder(dir)
	if err != nil {
		return nil, fmt.Errorf("files: %w", err)
	}
	if config.MaxFileBytes < 0 {
		return nil, errors.New("files: MaxFileBytes is negative")
	}
	f := folder{
		dir:            dir,
		hideSecrets:    !config.ShowSensitive,
		maxWholeBytes:  cmp.Or(config.MaxFileBytes, 32<<20),
		maxStreamBytes: cmp.Or(config.MaxFileBytes, math.MaxInt64),
		converted:      &lastConversion{},
	}
	for _, pattern := range config.Hide {
		if _, err := path.Match(pattern, ""); err != nil || strings.Contains(pattern, "/") {
			return nil, fmt.Errorf(`files: Hide has %q; want a pattern for one name, such as "*.sqlite"`, pattern)
		}
		f.hide = append(f.hide, strings.ToLower(pattern))
	}
	tools := []*toolbelt.Callable{
		tool(f, "read_file", readDescription, folder.read, toolbelt.ReadOnly()),
		tool(f, "list_files", listDescription, folder.list, toolbelt.ReadOnly()),
		tool(f, "search_files", searchDescription, folder.search, toolbelt.ReadOnly()),
	}
	if config.Write {
		tools = append(tools,
			tool(f, "write_file", writeDescription, folder.write, toolbelt.Idempotent()),
			tool(f, "edit_file", editDescription, folder.edit),
			tool(f, "move_file", moveDescription, folder.move),
			tool(f, "delete_file", deleteDescription, folder.delete, toolbelt.Destructive()))
	}
	return tools, nil
}

type folder struct {
	dir         string
	hide        []string
	hideSecrets bool

	maxWholeBytes  int64 // of a file that is held in memory
	maxStreamBytes int64
	converted      *lastConversion

	root *os.Root // open for the length of one call, so the host has nothing to close
}

func tool[In, Out any](f folder, name, description string, run func(folder, context.Context, In) (Out, error), opts ...toolbelt.Option) *toolbelt.Callable {
	return toolbelt.Func(name, description, func(ctx context.Context, in In) (out Out, err error) {
		opened := f
		opened.root, err = os.OpenRoot(f.dir)
		if err != nil {
			return out, err
		}
		defer opened.root.Close()
		return run(opened, ctx, in)
	}, opts...)
}

// change runs an action on the file that the model named, while nothing else is being changed.
func (f folder) change(ctx context.Context, action, name string, run func() (summary string, err error)) (string, error) {
	changing.Lock()
	defer changing.Unlock()
	summary, err := run()
	if err != nil {
		return "", f.cannot(ctx, action, name, err)
	}
	return summary, nil
}

// cannot tells the model why an action on the file that it named failed.
func (f folder) cannot(ctx context.Context, action, name string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	hint := ""
	switch {
	case errors.Is(err, os.ErrNotExist):
		hint = "; " + f.suggest(ctx, name)
	case errors.Is(err, disk.ErrFolder):
		hint = "; list it to see what is there"
	case errors.Is(err, disk.ErrOutside):
		hint = "; give a path relative to the folder, such as src/main.go"
	}
	return toolbelt.Errorf("cannot %s %q: %s%s", action, name, disk.Reason(err), hint)
}

// counted returns "1 file" or "2 files".
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
