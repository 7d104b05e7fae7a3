package lifecycle

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached gives the server a hidden console of its own. With none, each command that it runs would open a window.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}
