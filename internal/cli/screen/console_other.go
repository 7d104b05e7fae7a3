//go:build !windows

package screen

import "os"

const keyboardDevice = "/dev/tty"

func enableSequences(*os.File) bool { return true }
