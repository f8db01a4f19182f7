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
