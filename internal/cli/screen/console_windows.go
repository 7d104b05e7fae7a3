package screen

import (
	"os"

	"golang.org/x/sys/windows"
)

const keyboardDevice = "CONIN$"

// enableSequences asks the console to act on control sequences, which an old one cannot.
func enableSequences(file *os.File) bool {
	var mode uint32
	console := windows.Handle(file.Fd())
	return windows.GetConsoleMode(console, &mode) == nil && windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
