//go:build linux || darwin || freebsd || netbsd || openbsd

package ui

import (
	"os"

	"github.com/charmbracelet/x/termios"
	"golang.org/x/sys/unix"
)

// muteEcho keeps a key that is pressed during the wait from moving the cursor under the view.
func muteEcho(terminal *os.File) (restore func()) {
	fd := int(terminal.Fd())
	before, err := termios.GetTermios(fd)
	if err != nil || before.Lflag&unix.ECHO == 0 {
		return func() {}
	}
	set := func(echo bool) {
		// A background job that changes the terminal's settings is stopped.
		foreground, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		if own, _ := unix.Getpgid(0); err == nil && foreground == own {
			_ = termios.SetTermios(fd, uint32(before.Ispeed), uint32(before.Ospeed), nil, nil, nil, nil, map[termios.L]bool{termios.ECHO: echo}) //nolint:unconvert // The types differ by system.
		}
	}
	set(false)
	return func() { set(true) }
}
