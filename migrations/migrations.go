// Package migrations embeds the database's schema. A released file is never edited.
package migrations

import "embed"

// FS holds the goose migrations.
//
//go:embed *.sql
var FS embed.FS
