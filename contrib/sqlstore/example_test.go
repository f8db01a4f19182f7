package sqlstore_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"

	_ "github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/sqlstore"
)

type RefundArgs struct {
	Order string `json:"order" validate:"required"`
}

func refund(_ context.Context, in RefundArgs) (string, error) { return "refunded " + in.Order, nil }

func park(context.Context, toolbelt.Approval) (toolbelt.Decision, error) { return toolbelt.Park(), nil }

func startService(ctx context.Context, path string) (*toolbelt.Registry, *sql.DB) {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		log.Fatal(err)
	}
	store, err := sqlstore.SQLite(ctx, db, sqlstore.Options{})
	if err != nil {
		log.Fatal(err)
	}
	reg := toolbelt.NewRegistry(toolbelt.UseStore(store), toolbelt.Approver(park))
	if err := reg.Add(toolbelt.Func("refund", "Refund an order.", refund, toolbelt.Destructive())); err != nil {
		log.Fatal(err)
	}
	return reg, db
}

// A call is parked, and approved after a restart.
func ExampleSQLite() {
	dir, err := os.MkdirTemp("", "shop")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "shop.db")
	ctx := toolbelt.WithCaller(context.Background(), "user-7")

	reg, db := startService(ctx, path)
	res := reg.Call(ctx, toolbelt.Call{Name: "refund", Args: `{"order":"A-1"}`})
	fmt.Println(res.Status)
	db.Close()

	reg, db = startService(ctx, path)
	defer db.Close()
	fmt.Println(reg.Resume(ctx, *res.Parked, toolbelt.Approve()).Text)
	fmt.Println(reg.Resume(ctx, *res.Parked, toolbelt.Approve()).Status)
	// Output:
	// needs_approval
	// refunded A-1
	// denied
}

// This needs a server. Run it twice: the second process gets the result of the first.
func ExamplePostgres() {
	ctx := context.Background()
	db, err := sql.Open("pgx", os.Getenv("DATABASE_URL")) // postgres://user:password@localhost/shop
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	store, err := sqlstore.Postgres(ctx, db, sqlstore.Options{})
	if err != nil {
		log.Fatal(err)
	}
	reg := toolbelt.NewRegistry(toolbelt.UseStore(store))
	if err := reg.Add(toolbelt.Func("refund", "Refund an order.", refund)); err != nil {
		log.Fatal(err)
	}

	res := reg.Call(ctx, toolbelt.Call{Name: "refund", Args: `{"order":"A-1"}`, IdempotencyKey: "ticket-9"})
	fmt.Println(res.Text, res.Reused)
}

// This needs a server. Run it twice: the second process gets the result of the first.
func ExampleMySQL() {
	ctx := context.Background()
	db, err := sql.Open("mysql", os.Getenv("DATABASE_URL")) // user:password@tcp(localhost)/shop
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	store, err := sqlstore.MySQL(ctx, db, sqlstore.Options{})
	if err != nil {
		log.Fatal(err)
	}
	reg := toolbelt.NewRegistry(toolbelt.UseStore(store))
	if err := reg.Add(toolbelt.Func("refund", "Refund an order.", refund)); err != nil {
		log.Fatal(err)
	}

	res := reg.Call(ctx, toolbelt.Call{Name: "refund", Args: `{"order":"A-1"}`, IdempotencyKey: "ticket-9"})
	fmt.Println(res.Text, res.Reused)
}

func ExamplePostgresDDL() {
	ddl, err := sqlstore.PostgresDDL(sqlstore.Options{Table: "agents.records"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(ddl)
	// Output:
	// CREATE TABLE "agents"."records" (
	// 	record_key text COLLATE "C" NOT NULL,
	// 	part integer NOT NULL,
	// 	expires_at bigint NOT NULL,
	// 	revision bigint NOT NULL DEFAULT 0,
	// 	digest bytea,
	// 	content bytea,
	// 	PRIMARY KEY (record_key, part)
	// );
	// CREATE INDEX "records_expiry" ON "agents"."records" (expires_at);
}
