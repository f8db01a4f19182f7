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
	reg := toolbelt.NewRegistry()
	err := reg.Add(trackTool)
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
