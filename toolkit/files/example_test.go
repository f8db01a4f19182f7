package files_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/toolkit/files"
)

func ExampleNew() {
	dir, err := os.MkdirTemp("", "notes")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	tools, err := files.New(dir, files.Config{Write: true})
	if err != nil {
		log.Fatal(err)
	}
	reg := toolbelt.NewRegistry()
	if err := reg.Add(tools...); err != nil {
		log.Fatal(err)
	}

	for _, call := range []toolbelt.Call{
		{Name: "write_file", Args: `{"path":"todo.txt","content":"buy tea\n"}`},
		{Name: "edit_file", Args: `{"path":"todo.txt","old_text":"tea","new_text":"milk"}`},
		{Name: "search_files", Args: `{"pattern":"milk"}`},
	} {
		fmt.Println(reg.Call(context.Background(), call).Text)
	}
	// Output:
	// Wrote 8 bytes to todo.txt.
	// Edited todo.txt in 1 place.
	// @@ -1 +1 @@
	// -buy tea
	// +buy milk
	// todo.txt:1:buy milk
}

func ExampleNew_approval() {
	tools, err := files.New(".", files.Config{Write: true})
	if err != nil {
		log.Fatal(err)
	}
	for i, tool := range tools {
		if !tool.Spec().ReadOnly {
			tools[i] = tool.With(toolbelt.Destructive())
		}
	}
	reg := toolbelt.NewRegistry()
	if err := reg.Add(tools...); err != nil {
		log.Fatal(err)
	}

	res := reg.Call(context.Background(), toolbelt.Call{Name: "edit_file", Args: `{"path":"todo.txt","old_text":"tea","new_text":"milk"}`})
	fmt.Println(res.Status == toolbelt.StatusNeedsApproval)
	// Output: true
}
