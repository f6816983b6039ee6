// Package templates keeps the Go templates of Helm charts and KUDO packages within limits, and lets a context end them.
//
// text/template has neither limits nor a context. So [Instrument] adds calls of a [Guard] to a template's text,
// and [Limited] has versions of the functions that can ask for any amount of memory in one call.
package templates

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"text/template"

	"github.com/settle/settle/internal/worker"
	"github.com/settle/settle/manifest"
)

// The limits of one render. docs/input.md states them.
const (
	// MaxSize is for what a template renders to, and for any one value.
	MaxSize  = 64 << 20
	maxItems = 1_000_000
	// maxSteps counts the turns of loops and the calls of templates.
	maxSteps = 10_000_000
	maxDepth = 1000
	// maxMemory stops a render that piles up many values, each within its limit.
	maxMemory = 512 << 20
)

// ErrTooMuchOutput is for the caller, which alone sees the output, to report a template that renders to more than [MaxSize].
var ErrTooMuchOutput = fmt.Errorf("renders to more than the limit of %d MiB", MaxSize>>20)

// Guard follows one render of templates that [Instrument] has prepared.
type Guard struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	memory memoryWatch

	// calls has the place that each template under way has reached. The text that tpl is given has no file.
	calls []manifest.Origin
	steps int
}

// Run calls render, which must give the guard's functions to its templates. When the guard stops them, the error is
// a [*manifest.Error]. When the context ends, Run returns its cause at once, and render stops at its next action.
func Run[T any](ctx context.Context, render func(*Guard) (T, error)) (T, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	guard := &Guard{ctx: ctx, cancel: cancel, memory: memoryWatch{limit: maxMemory}}
	return worker.Await(ctx, func() (T, error) { return render(guard) })
}

// Functions returns the functions that instrumented templates call. Those of a zero guard are only fit for parsing.
func (g *Guard) Functions() template.FuncMap {
	return template.FuncMap{
		"_guardEnter":  g.enter,
		"_guardLeave":  g.leave,
		"_guardLoop":   g.step,
		"_guardPrint":  g.print,
		"_guardAssign": g.assign,
		"_guardText":   func(source string) string { return Instrument("", source) },
	}
}

// stop ends the render's goroutine. An error would be wrapped once for each call under way, with the text of each tpl,
// and at the limit of depth that takes gigabytes.
func (g *Guard) stop(format string, args ...any) {
	passed := &manifest.Error{Message: fmt.Sprintf(format, args...)}
	for _, place := range g.calls {
		if place.File != "" {
			passed.Origin = place
		}
	}
	g.cancel(passed)
	runtime.Goexit()
}

func (g *Guard) enter(file string, line int) string {
	g.calls = append(g.calls, manifest.Origin{File: file, Line: line})
	if len(g.calls) > maxDepth {
		g.stop("include, template and tpl nest deeper than the limit of %d; look for one that calls itself", maxDepth)
	}
	return g.step(line)
}

func (g *Guard) leave() string {
	g.calls = g.calls[:len(g.calls)-1]
	return ""
}

func (g *Guard) step(line int) string {
	g.reach(line)
	g.steps++
	if g.steps > maxSteps {
		g.stop("loops and calls of templates run more often than the limit of %d; check what range is given", maxSteps)
	}
	return ""
}

// print keeps fmt from a map that contains itself, on which it would overflow the stack and end the program.
func (g *Guard) print(line int, value reflect.Value) reflect.Value {
	g.reach(line)
	if sizeOf(value, 0) > MaxSize {
		g.stop("%v", errTooLarge)
	}
	return value
}

// assign does not look within a map or list, as charts pass their whole context around in variables.
func (g *Guard) assign(line int, value reflect.Value) reflect.Value {
	g.reach(line)
	switch kind := value.Kind(); {
	case kind == reflect.String && value.Len() > MaxSize:
		g.stop("%v", errTooLarge)
	case kind == reflect.Slice && value.Type().Elem().Kind() != reflect.Uint8 && value.Len() > maxItems:
		g.stop("a list has more items than the limit of %d", maxItems)
	}
	return value
}

// reach notes the line that is running, and stops a render that is no longer wanted or holds too much.
func (g *Guard) reach(line int) {
	if g.ctx.Err() != nil {
		runtime.Goexit()
	}
	g.calls[len(g.calls)-1].Line = line
	if g.memory.isExceeded() {
		g.stop("the templates hold more memory than the limit of %d MiB; look for a loop that piles up text", g.memory.limit>>20)
	}
}
