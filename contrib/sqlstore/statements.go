package sqlstore

import (
	"strconv"
	"strings"
)

// statements is the SQL for one table.
//
// A record is the rows of one record_key. Part 0 is its head, which alone decides
// whether the record exists. A value is cut into parts, each with the digest of
// the whole. A bucket is a head with no content.
//
// Each change is one statement that carries its own condition, and the count of
// affected rows says whether that held. Nothing rests on an earlier read.
//
// This is version 1 of the table, of which testdata/table-v1.sql is a sample. A
// later version must read it, and is told from it by a column that it adds.
type statements struct {
	probe     string // fails unless the table has every column
	read      string // key
	remaining string // key; gives the nanoseconds until the head expires

	insertHead    string // key, part, lifetime, digest, content
	replaceHead   string // lifetime, digest, content, key, old digest
	deleteHead    string // key, old digest
	deleteExpired string // key
	insertPart    string // key, part, lifetime, digest, content
	deleteParts   string // key

	takeToken    string // interval, key, the most that may remain
	rewindBucket string // lifetime, key, lifetime

	sweep string
}

func (d *dialect) statements(t table) statements {
	const head = ` WHERE record_key = ? AND part = 0`
	// As a subtraction, this cannot draw the planner from the key to the index on expires_at.
	const timeLeft = `expires_at - {now}`
	const unchanged = head + ` AND digest = ? AND ` + timeLeft + ` > 0`
	expand := func(text string) string { return d.expand(text, t) }
	return statements{
		probe:     expand(`SELECT record_key, part, expires_at, revision, digest, content FROM {table} WHERE 1 = 0`),
		read:      expand(`SELECT part, digest, content FROM {table} WHERE record_key = ? AND ` + timeLeft + ` > 0 ORDER BY part`),
		remaining: expand(`SELECT ` + timeLeft + ` FROM {table}` + head),

		insertHead: expand(d.insertIfAbsent),
		// MySQL counts a row as affected only if it changed. The revision makes
		// sure of that when a value is swapped for itself.
		replaceHead:   expand(`UPDATE {table} SET revision = revision + 1, expires_at = {now} + ?, digest = ?, content = ?` + unchanged),
		deleteHead:    expand(`DELETE FROM {table}` + unchanged),
		deleteExpired: expand(`DELETE FROM {table}` + head + ` AND ` + timeLeft + ` <= 0`),
		insertPart:    expand(`INSERT INTO {table} {row}`),
		deleteParts:   expand(`DELETE FROM {table} WHERE record_key = ? AND part > 0`),

		takeToken: expand(`UPDATE {table} SET expires_at = CASE WHEN expires_at > {now} THEN expires_at ELSE {now} END + ?` +
			head + ` AND ` + timeLeft + ` <= ?`),
		rewindBucket: expand(`UPDATE {table} SET expires_at = {now} + ?` + head + ` AND ` + timeLeft + ` > ?`),

		sweep: expand(d.sweep),
	}
}

// expand fills in the words in braces, and writes parameters as the database does.
func (d *dialect) expand(text string, t table) string {
	text = strings.NewReplacer(
		"{table}", t.name,
		"{index}", t.index,
		"{now}", d.now,
		"{batch}", strconv.Itoa(sweepBatch),
		"{row}", `(record_key, part, expires_at, digest, content) VALUES (?, ?, `+d.now+` + ?, ?, ?)`,
	).Replace(text)
	for n := 1; d.numbered && strings.Contains(text, "?"); n++ {
		text = strings.Replace(text, "?", "$"+strconv.Itoa(n), 1)
	}
	return text
}
