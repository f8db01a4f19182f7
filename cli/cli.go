// Package cli lets a person list, show, call and lint tools from a terminal.
//
//	func main() { cli.Main(reg) }
//
// With that line, a program named shop has these commands:
//
//	shop list                         the tools, one on each line
//	shop show track_order             a tool's description, arguments and result
//	shop call track_order number=7    a call, with pairs or a JSON object
//	shop lint                         what would mislead a model
//	shop help                         every flag
//
// A call goes through the same checks and policies as a model's, and prints what
// a model would read. One that needs approval asks first. Results go to stdout, and
// errors, repairs and questions to stderr. Use a [Program] in place of [Main] to
// give the calls a context, or to choose the streams.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/internal/dev/toolset"
	"github.com/toolbelt/toolbelt/internal/names"
)

// Tools is a registry, one tool or a list of tools.
type Tools interface {
	*toolbelt.Registry | *toolbelt.Callable | []*toolbelt.Callable
}

// Main runs the command in os.Args and exits. Use a [Program] to give the calls
// a context, or to clean up afterwards.
func Main[T Tools](tools T) {
	reg, err := toolset.Registry(tools)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(exitFailed)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends a tool that ignores the first
	os.Exit(Program{Registry: reg}.Run(ctx, os.Args[1:]))
}

// A Program is the command line of a registry. Only Registry is required.
type Program struct {
	Registry *toolbelt.Registry
	Name     string // in help and errors; by default the executable's

	Stdin          io.Reader // by default the process's, like the other two
	Stdout, Stderr io.Writer
	// Interactive says that a person types Stdin, and can be asked to approve a
	// call. When Stdin is nil, that holds if the process's is a terminal.
	Interactive bool
}

const (
	exitOK          = 0
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// A usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, a ...any) error { return usageError{fmt.Errorf(format, a...)} }

// A silentExit ends a command that has already said what went wrong, with its code.
type silentExit int

func (e silentExit) Error() string { return fmt.Sprint("exit status ", int(e)) }

// A session is one run of a command, with its flags.
type session struct {
	Program
	ctx   context.Context
	flags flagValues
}

// Run runs the command in args, which lack the program's name, and returns the
// exit code: 0 for success, 1 if a call failed or lint found a problem, 2 for a
// mistake in the command or a tool's arguments, and 130 if ctx was cancelled.
func (p Program) Run(ctx context.Context, args []string) int {
	s := &session{Program: p.withDefaults(), ctx: ctx}
	err := s.run(args)
	code, isSilent := errors.AsType[silentExit](err)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(ctx.Err(), context.Canceled):
		return exitInterrupted
	case isSilent:
		return int(code)
	}
	fmt.Fprintf(s.Stderr, "%s: %s\n", s.Name, printable(err.Error()))
	if _, ok := errors.AsType[usageError](err); ok {
		fmt.Fprintf(s.Stderr, "Run '%s help' for usage.\n", s.Name)
		return exitUsage
	}
	return exitFailed
}

func (p Program) withDefaults() Program {
	if p.Name == "" {
		p.Name = strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	}
	if p.Stdin == nil {
		p.Stdin = os.Stdin
		p.Interactive = isTerminal(os.Stdin)
	}
	if p.Stdout == nil {
		p.Stdout = os.Stdout
	}
	if p.Stderr == nil {
		p.Stderr = os.Stderr
	}
	return p
}

// isTerminal takes any character device but the null device for a terminal.
func isTerminal(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Mode()&os.ModeCharDevice == 0 {
		return false
	}
	null, _ := os.Stat(os.DevNull)
	return !os.SameFile(info, null)
}

func (s *session) run(args []string) error {
	flagSet := newFlagSet(s.Name, &s.flags)
	operands, wantsHelp, err := parseArgs(flagSet, args)
	if err != nil {
		return usageError{err}
	}
	if len(operands) > 0 && strings.EqualFold(operands[0], "help") {
		wantsHelp = true
		operands = operands[1:]
	}
	if len(operands) == 0 {
		if wantsHelp {
			return s.help(s.Stdout)
		}
		_ = s.help(s.Stderr) // there is nowhere to report that stderr failed
		return silentExit(exitUsage)
	}
	cmd, err := commandNamed(operands[0])
	if err != nil {
		return err
	}
	if wantsHelp {
		return s.helpFor(cmd, flagSet)
	}
	if err := checkFlagsBelong(cmd, flagSet); err != nil {
		return err
	}
	if s.Registry == nil {
		return errors.New("the registry is nil")
	}
	return cmd.run(s, operands[1:])
}

// specs returns the tools that the context's caller may see.
func (s *session) specs() []toolbelt.Spec { return s.Registry.For(s.ctx).Specs() }

// find returns a tool by either of its spellings or, if only one matches, in another letter case.
func (s *session) find(name string) (toolbelt.Spec, error) {
	var all []string
	var alike []toolbelt.Spec
	for _, spec := range s.specs() {
		if spec.Name == name || spec.PortableName() == name {
			return spec, nil
		}
		all = append(all, spec.Name)
		if strings.EqualFold(spec.Name, name) {
			alike = append(alike, spec)
		}
	}
	if len(alike) == 1 {
		return alike[0], nil
	}
	return toolbelt.Spec{}, usagef("there is no tool %q%s", name, names.Suggest(name, all))
}
