// Package toolkit is a catalogue of ready-made tools for toolbelt, safe by default.
// The tools are in its packages:
//
//   - [github.com/toolbelt/toolbelt/toolkit/files] reads, searches and edits the files of a folder.
//   - [github.com/toolbelt/toolbelt/toolkit/command] runs one program, or a test suite.
//   - [github.com/toolbelt/toolbelt/toolkit/calc] does exact arithmetic.
//   - [github.com/toolbelt/toolbelt/toolkit/web] fetches pages and searches the web.
//   - [github.com/toolbelt/toolbelt/toolkit/sqldb] queries a SQL database.
//   - [github.com/toolbelt/toolbelt/toolkit/docs] searches documents for passages.
package toolkit
