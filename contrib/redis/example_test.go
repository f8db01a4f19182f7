package redis_test

import (
	"context"
	"fmt"
	"log"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/toolbelt/toolbelt"
	toolredis "github.com/toolbelt/toolbelt/contrib/redis"
)

type RefundArgs struct {
	Order string `json:"order" validate:"required"`
}

func refund(_ context.Context, in RefundArgs) (string, error) { return "refunded " + in.Order, nil }

func park(context.Context, toolbelt.Approval) (toolbelt.Decision, error) { return toolbelt.Park(), nil }

// A call is parked on one replica and approved on another.
func ExampleNewStore() {
	server, err := miniredis.Run()
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	address := server.Addr()

	client := redis.NewClient(&redis.Options{Addr: address})
	defer client.Close()
	replica := func() *toolbelt.Registry {
		reg := toolbelt.NewRegistry(
			toolbelt.UseStore(toolredis.NewStore(client, "shop:")),
			toolbelt.Approver(park),
		)
		if err := reg.Add(toolbelt.Func("refund", "Refund an order.", refund, toolbelt.Destructive())); err != nil {
			log.Fatal(err)
		}
		return reg
	}
	first, second := replica(), replica()

	ctx := toolbelt.WithCaller(context.Background(), "user-7")
	res := first.Call(ctx, toolbelt.Call{Name: "refund", Args: `{"order":"A-1"}`})
	fmt.Println(res.Status)
	fmt.Println(second.Resume(ctx, *res.Parked, toolbelt.Approve()).Text)
	fmt.Println(first.Resume(ctx, *res.Parked, toolbelt.Approve()).Status)
	// Output:
	// needs_approval
	// refunded A-1
	// denied
}

// A hosted server may not say whether it evicts keys. Turn eviction off in its console, and vouch for it.
func ExampleAssumeNoEviction() {
	server, err := miniredis.Run()
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	client := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer client.Close()

	reg := toolbelt.NewRegistry(toolbelt.UseStore(toolredis.NewStore(client, "shop:", toolredis.AssumeNoEviction())))
	if err := reg.Add(toolbelt.Func("refund", "Refund an order.", refund)); err != nil {
		log.Fatal(err)
	}
	res := reg.Call(context.Background(), toolbelt.Call{Name: "refund", Args: `{"order":"A-1"}`, IdempotencyKey: "ticket-42"})
	fmt.Println(res.Text)
	// Output: refunded A-1
}
