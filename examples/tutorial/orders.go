package main

import (
	"context"

	"github.com/toolbelt/toolbelt"
)

// OrderArgs is what the model sends.
type OrderArgs struct {
	Number int `json:"number" description:"The number on the receipt" validate:"min=1"`
}

// Order is what the model gets back.
type Order struct {
	Number int    `json:"number"`
	State  string `json:"state"`
}

// states stands in for your database.
var states = map[int]string{7: "packed", 8: "delivered"}

func trackOrder(ctx context.Context, in OrderArgs) (Order, error) {
	state, found := states[in.Number]
	if !found {
		return Order{}, toolbelt.Errorf("There is no order %d.", in.Number)
	}
	return Order{Number: in.Number, State: state}, nil
}

var trackTool = toolbelt.Func("track_order", "Say how far an order has got.", trackOrder, toolbelt.ReadOnly())
