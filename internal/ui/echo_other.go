//go:build !(linux || darwin || freebsd || netbsd || openbsd)

package ui

import "os"

// muteEcho has nothing to do on Windows, which echoes keys only while a program reads them.
func muteEcho(*os.File) (restore func()) { return func() {} }
