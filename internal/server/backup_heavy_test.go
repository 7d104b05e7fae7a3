//go:build heavy

package server_test

import (
	"strings"
	"testing"

	"respool/store/pgtest"
)

func TestABackupOfPostgresIsRestored(t *testing.T) {
	cluster := pgtest.Start(t)
	url := cluster.Database()
	roundTrip(t, "database: "+url, func() {
		_, schema, _ := strings.Cut(url, "search_path=")
		cluster.Admin(`DROP SCHEMA ` + schema + ` CASCADE; CREATE SCHEMA ` + schema + ` AUTHORIZATION respool`)
	})
}
