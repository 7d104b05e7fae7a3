package servertest

import (
	"os"
	"path/filepath"
)

// Beside runs another node on the server's PostgreSQL database, with the same config, model and secret key.
func (s *Server) Beside() *Server {
	s.t.Helper()
	node := &Server{Model: s.Model, Folder: s.Folder, Data: s.t.TempDir(), opts: s.opts}
	node.opts.DataDir = node.Data
	key, err := os.ReadFile(filepath.Join(s.Data, "secret.key"))
	if err == nil {
		err = os.WriteFile(filepath.Join(node.Data, "secret.key"), key, 0o600)
	}
	if err != nil {
		s.t.Fatal(err)
	}
	node.start(s.t)
	s.t.Cleanup(func() { node.stop() })
	return node
}
