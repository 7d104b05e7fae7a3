//go:build unix

package files

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner matters when the server runs as root, as in many containers. Other
// users may not give a file away, and for them it fails harmlessly.
func copyOwner(file *os.File, from fs.FileInfo) {
	if stat, ok := from.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
