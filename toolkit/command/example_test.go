package command_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/toolkit/command"
)

func ExampleNew() {
	type DocArgs struct {
		Symbol string `json:"symbol" description:"A package or a name in one, such as strings.Cut"`
	}
	goDoc, err := command.New("go_doc", "Show the documentation of a Go package or name.", "go",
		func(in DocArgs) []command.Arg {
			return []command.Arg{command.Fixed("doc", "-short"), command.Value(in.Symbol)}
		}, command.Config{}, toolbelt.ReadOnly())
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(goDoc.Call(context.Background(), `{"symbol":"-u"}`).Text)
	// Output:
	// "-u" cannot be passed: the program could take its leading "-" for an option
}

func ExampleOption() {
	type LogArgs struct {
		Author string `json:"author" description:"Whose commits to list"`
	}
	gitLog, err := command.New("git_log", "List an author's commits.", "git",
		func(in LogArgs) []command.Arg {
			return []command.Arg{command.Fixed("log", "--oneline"), command.Option("--author", in.Author)}
		}, command.Config{}, toolbelt.ReadOnly())
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(gitLog.Call(context.Background(), `{"author":"--all"}`).Text) // runs git log --oneline --author=--all
}

func ExamplePath() {
	type VetArgs struct {
		Folder string `json:"folder" description:"The folder of a package"`
	}
	goVet, err := command.New("go_vet", "Find mistakes in a Go package.", "go",
		func(in VetArgs) []command.Arg {
			return []command.Arg{command.Fixed("vet"), command.Path(in.Folder)}
		}, command.Config{}, toolbelt.ReadOnly())
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(goVet.Call(context.Background(), `{"folder":"../calc"}`).IsError())
	// Output: true
}

func ExampleGoTest() {
	runTests, err := command.GoTest(command.Config{Dir: "../calc", Flags: []string{"-short"}, Timeout: 10 * time.Minute})
	if err != nil {
		log.Fatal(err)
	}

	result := runTests.Call(context.Background(), `{"pattern":"^ExampleNew$"}`)
	report := result.Value.(command.Report)
	fmt.Println(report.Verdict, report.Passed)
	// Output: PASS 1
}

func ExamplePytest() {
	runTests, err := command.Pytest(".venv/bin/python", command.Config{Dir: "shop"})
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(runTests.Call(context.Background(), `{"keyword":"cart"}`).Text)
}
