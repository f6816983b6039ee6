package ui

import (
	"bytes"
	"io"

	"github.com/charmbracelet/x/ansi"
)

// eraseBelow does what [ansi.EraseScreenBelow] does, but never from the screen's top left corner. tmux takes an erase
// from there for a clear, and first copies the screen into its history. A view on the top row would leave a frame there at each erase.
const eraseBelow = ansi.EraseLineRight + ansi.SaveCursor + ansi.CUF1 + ansi.EraseScreenBelow + ansi.RestoreCursor

// terminalFile is what the view's library needs to learn a terminal's size. Unlike a file, it has only one way to write.
type terminalFile interface {
	io.ReadWriteCloser
	Fd() uintptr
}

// canvas is the terminal as the live view draws on it.
type canvas struct{ terminalFile }

func (c canvas) Write(update []byte) (int, error) {
	if _, err := c.terminalFile.Write(bytes.ReplaceAll(update, []byte(ansi.EraseScreenBelow), []byte(eraseBelow))); err != nil {
		return 0, err
	}
	return len(update), nil
}
