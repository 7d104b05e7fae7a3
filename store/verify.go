package store

import (
	"context"
	"fmt"
	"strings"

	"modernc.org/sqlite"
)

// Verify checks that the database works, and says what it is. For SQLite that reads the whole file.
func (s *Store) Verify(ctx context.Context) (about string, err error) {
	if err := s.Ready(ctx); err != nil {
		return "", err
	}
	if _, ok := s.readers.Driver().(*sqlite.Driver); !ok {
		return "PostgreSQL answers.", nil
	}
	var found string
	if err := s.readers.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&found); err != nil {
		return "", fmt.Errorf("check the SQLite file: %w", err)
	} else if found != "ok" {
		return "", fmt.Errorf("the SQLite file is damaged: %s", strings.ReplaceAll(found, "\n", " "))
	}
	return "SQLite passes its integrity check.", nil
}
