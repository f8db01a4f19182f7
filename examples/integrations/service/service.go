package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"log"
	"net/http"

	_ "modernc.org/sqlite"

	"github.com/toolbelt/toolbelt"
	"github.com/toolbelt/toolbelt/contrib/sqlstore"
)

// A model answers the body of a chat completion request.
type model func(ctx context.Context, body map[string]any) (response []byte, err error)

// A service keeps its conversations and the registry's records in one SQLite file.
type service struct {
	db    *sql.DB
	tools *toolbelt.Registry
	model model
}

func start(ctx context.Context, path string, m model) (*service, error) {
	db, err := sql.Open("sqlite", path+"?_pragma=busy_timeout(5000)")
	if err != nil {
		return nil, err
	}
	s := &service{db: db, model: m}
	if err := s.setUp(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

func (s *service) setUp(ctx context.Context) error {
	_, err := s.db.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS conversations (id TEXT PRIMARY KEY, revision INTEGER, state BLOB)`)
	if err != nil {
		return err
	}
	store, err := sqlstore.SQLite(ctx, s.db, sqlstore.Options{})
	if err != nil {
		return err
	}
	s.tools, err = newTools(store)
	return err
}

// stop lets the jobs end before it closes their store.
func (s *service) stop(ctx context.Context) error {
	return errors.Join(s.tools.Drain(ctx), s.db.Close())
}

// load returns the conversation with this id, or a new one that starts with question.
func (s *service) load(ctx context.Context, id, question string) (*conversation, error) {
	var state []byte
	err := s.db.QueryRowContext(ctx, `SELECT state FROM conversations WHERE id = ?`, id).Scan(&state)
	if errors.Is(err, sql.ErrNoRows) && question != "" {
		return &conversation{ID: id, Messages: []any{map[string]string{"role": "user", "content": question}}}, nil
	}
	if err != nil {
		return nil, err
	}
	c := new(conversation)
	return c, json.Unmarshal(state, c)
}

var errOvertaken = errors.New("another request has taken the conversation on")

// save fails if c was saved elsewhere since it was loaded. Two requests may
// resume one turn, but only one of them may go on to the next.
func (s *service) save(ctx context.Context, c *conversation) error {
	c.Revision++
	state, err := json.Marshal(c)
	if err != nil {
		return err
	}
	saved, err := s.db.ExecContext(ctx, `INSERT INTO conversations VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE
		SET revision = excluded.revision, state = excluded.state WHERE revision = excluded.revision - 1`, c.ID, c.Revision, state)
	if err != nil {
		return err
	}
	rows, err := saved.RowsAffected()
	if err == nil && rows == 0 {
		return errOvertaken
	}
	return err
}

// A reply has the conversation's outcome, or else the approval that it waits for.
type reply struct {
	Outcome *Outcome           `json:"outcome,omitempty"`
	Waiting *toolbelt.Approval `json:"waiting,omitempty"`
}

// ServeHTTP takes the conversation that a form names as far as it can go. A new one needs
// a question. The fields approve and deny take the id of an approval.
//
// A real service would authenticate the user here, and check that they may decide. It would
// name the conversation's owner with [toolbelt.WithCaller], also when someone else decides.
func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	decide := func(a toolbelt.Approval) toolbelt.Decision {
		switch a.ID {
		case r.PostFormValue("approve"):
			return toolbelt.Approve()
		case r.PostFormValue("deny"):
			return toolbelt.Deny("")
		}
		return toolbelt.Park()
	}
	c, err := s.load(r.Context(), r.PostFormValue("conversation"), r.PostFormValue("question"))
	if err == nil {
		err = s.advance(r.Context(), c, decide)
	}
	switch {
	case errors.Is(err, sql.ErrNoRows):
		http.NotFound(w, r)
	case errors.Is(err, errOvertaken):
		http.Error(w, err.Error(), http.StatusConflict)
	case err != nil:
		log.Println(err)
		http.Error(w, "the conversation could not go on", http.StatusInternalServerError)
	default:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(replyFor(c)) // it fails only if the client has gone
	}
}

func replyFor(c *conversation) reply {
	for _, res := range c.Results {
		if res.Parked != nil {
			return reply{Waiting: res.Parked}
		}
	}
	return reply{Outcome: c.Outcome}
}
