package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/toolbelt/toolbelt"
)

func cancelOrder(ctx context.Context, in OrderArgs) (Order, error) {
	if states[in.Number] != "packed" {
		return Order{}, toolbelt.Errorf("Order %d is not waiting to be sent.", in.Number)
	}
	states[in.Number] = "cancelled"
	return trackOrder(ctx, in)
}

var cancelTool = toolbelt.Func("cancel_order", "Stop an order and refund it.", cancelOrder, toolbelt.Destructive())

var terminal = bufio.NewReader(os.Stdin)

// askUser has the person at the terminal decide on a call.
func askUser(ctx context.Context, a toolbelt.Approval) (toolbelt.Decision, error) {
	fmt.Printf("Run %s with %s? [y/n] ", a.Tool, a.Args)
	line, err := terminal.ReadString('\n')
	answer := strings.ToLower(strings.TrimSpace(line))
	if err != nil || (answer != "y" && answer != "yes") {
		return toolbelt.Deny("The user said no."), nil
	}
	return toolbelt.Approve(), nil
}
