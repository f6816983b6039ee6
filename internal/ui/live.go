package ui

import (
	"os"
	"strings"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/project"
	"github.com/settle/settle/report"
)

const frameEvery = 80 * time.Millisecond

// live redraws the board on a terminal. It starts with the first event, when any prompt for credentials is over.
// It reads no input, so it asks the terminal nothing, and Ctrl-C stays a signal.
type live struct {
	terminal *os.File
	out      *stream
	board    *board
	// restore is set once the view has started.
	restore       atomic.Pointer[func()]
	stopping, end chan struct{}
}

func newLive(terminal *os.File, out *stream, b *board) *live {
	return &live{terminal: terminal, out: out, board: b, stopping: make(chan struct{}), end: make(chan struct{})}
}

func (l *live) show(place project.Place, e report.Event) {
	l.board.Lock()
	l.board.at(place).record(e)
	if l.board.project != nil && e.Plan != nil {
		l.board.project.byPlace[place].ended = nil
	}
	l.board.Unlock()
	if e.Action == report.Kept {
		l.out.print(tagged(l.board.project.label(place), "kept "+join(": ", name(e.Object), text.Line(e.Message))) + "\n")
	}
	l.start()
}

func (l *live) ended(result project.AppResult) {
	l.board.Lock()
	l.board.project.app(result.Place, l.board).ended = &result
	l.board.Unlock()
	l.start()
}

func (l *live) start() {
	if l.restore.Load() == nil {
		l.restore.Store(new(muteEcho(l.terminal)))
		go l.run()
	}
}

func (l *live) run() {
	defer close(l.end)
	l.out.hold(true)
	defer l.out.hold(false)
	_ = l.out.flush() // Waits for a write that is under way. End reports any error.

	program := tea.NewProgram(screen{frame: frame{board: l.board, paint: l.out.paint}},
		tea.WithOutput(canvas{l.terminal}), tea.WithInput(nil), tea.WithoutSignalHandler(), tea.WithColorProfile(colorprofile.ANSI))
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_, _ = program.Run() // The run goes on without its view, and the summary still follows.
	}()
	ticker := time.NewTicker(frameEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			if lines := l.out.take(true); len(lines) > 0 {
				program.Println(strings.TrimSuffix(string(lines), "\n"))
			}
			program.Send(redraw{})
		case <-l.stopping:
			program.Send(vanish{})
			<-exited
			return
		case <-exited:
			return
		}
	}
}

func (l *live) stop() {
	if restore := l.restore.Load(); restore != nil {
		close(l.stopping)
		<-l.end
		(*restore)()
	}
}

func (l *live) abort() {
	if restore := l.restore.Load(); restore != nil {
		(*restore)()
		briefly(func() { _, _ = l.terminal.WriteString(ansi.ShowCursor + "\n") }) // The process is exiting.
	}
}

type (
	redraw struct{}
	vanish struct{}
)

// screen is the view's model. The state that matters is in the board.
type screen struct {
	frame frame
	gone  bool
}

func (s screen) Init() tea.Cmd { return nil }

func (s screen) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch m := message.(type) {
	case tea.WindowSizeMsg:
		// The last column and line stay free, so that nothing wraps or scrolls.
		s.frame.width, s.frame.height = m.Width-1, m.Height-1
	case vanish:
		s.gone = true
		return s, tea.Quit
	}
	return s, nil
}

func (s screen) View() tea.View {
	view := tea.View{DisableBracketedPasteMode: true}
	if s.gone || s.frame.width <= 0 {
		return view
	}
	s.frame.board.Lock()
	defer s.frame.board.Unlock()
	s.frame.elapsed = time.Since(s.frame.board.started)
	view.SetContent(s.frame.String())
	return view
}
