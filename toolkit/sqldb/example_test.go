package sqldb_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"

	"modernc.org/sqlite"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/toolkit/sqldb"
)

func ExampleSQLite() {
	ctx := context.Background()
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT)"); err != nil {
		log.Fatal(err)
	}

	tools, err := sqldb.SQLite(ctx, db, sqlite.Limit, sqldb.Config{Insert: []string{"notes"}})
	reg := toolbelt.NewRegistry()
	if err == nil {
		err = reg.Add(tools...)
	}
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(reg.Call(ctx, toolbelt.Call{Name: "insert_row", Args: `{"table":"notes","values":{"body":"Hello"}}`}).Text)
	fmt.Println(reg.Call(ctx, toolbelt.Call{Name: "query_sql", Args: `{"sql":"SELECT body FROM notes WHERE id = ?","params":[1]}`}).Text)
	// Output:
	// {"inserted_into":"notes","key":{"id":1}}
	// {"columns":["body"],"rows":[["Hello"]]}
}

func ExamplePostgres() {
	db, err := sql.Open("pgx", "postgres://reader@localhost/shop")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	tools, err := sqldb.Postgres(context.Background(), db, sqldb.Config{MaxRows: 50})
	if err != nil {
		log.Fatal(err)
	}
	if err := toolbelt.NewRegistry().Add(tools...); err != nil {
		log.Fatal(err)
	}
}

func ExampleMySQL() {
	db, err := sql.Open("mysql", "reader@tcp(localhost)/shop")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	tools, err := sqldb.MySQL(context.Background(), db, sqldb.Config{Insert: []string{"notes"}})
	if err != nil {
		log.Fatal(err)
	}
	if err := toolbelt.NewRegistry().Add(tools...); err != nil {
		log.Fatal(err)
	}
}
