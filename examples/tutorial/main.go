// Tutorial is the finished program of docs/tutorial.md: an agent that tracks and
// cancels orders. It needs no key.
//
//	go run . "Where is order 7?"
//	go run . "Cancel order 7"
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/toolbelt/toolbelt"
)

func main() {
	reg := toolbelt.NewRegistry(toolbelt.Approver(askUser))
	err := reg.Add(trackTool, cancelTool)
	if err != nil {
		log.Fatal(err)
	}

	question := strings.Join(os.Args[1:], " ")
	answer, err := runAgent(context.Background(), reg, question)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer)
}
