//go:build unix

package lifecycle

import "syscall"

// detached gives the server a session of its own, out of reach of the terminal's Ctrl-C and hang-up.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
