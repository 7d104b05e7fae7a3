// Package migrations embeds the database's schema. A released file is never edited.
//
// One file serves both databases, and spells its types in capitals. Only a file named
// NNNN_name.sqlite.sql or NNNN_name.postgres.sql is for one of them.
package migrations

import (
	"embed"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

//go:embed *.sql
var files embed.FS

// SQLite returns the goose migrations for SQLite.
func SQLite() fs.FS { return dialect{".postgres.sql", nil} }

// Postgres returns the goose migrations for PostgreSQL, where text is made to sort by its bytes as it does in SQLite.
func Postgres() fs.FS {
	types := regexp.MustCompile(`\b(AS TEXT|TEXT|BLOB)\b`)
	spelling := map[string]string{"AS TEXT": "AS TEXT", "TEXT": `TEXT COLLATE "C"`, "BLOB": "BYTEA"}
	return dialect{".sqlite.sql", func(sql string) string {
		return types.ReplaceAllStringFunc(sql, func(name string) string { return spelling[name] })
	}}
}

type dialect struct {
	foreign   string // how the names of the other database's files end
	translate func(sql string) string
}

// ReadDir implements fs.ReadDirFS.
func (d dialect) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := files.ReadDir(name)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), d.foreign) }), err
}

// Open implements fs.FS.
func (d dialect) Open(name string) (fs.File, error) {
	file, err := files.Open(name)
	if err != nil || d.translate == nil || name == "." {
		return file, err
	}
	sql, err := io.ReadAll(file)
	return translated{file, strings.NewReader(d.translate(string(sql)))}, err
}

type translated struct {
	fs.File
	text io.Reader
}

func (t translated) Read(p []byte) (int, error) { return t.text.Read(p) }
