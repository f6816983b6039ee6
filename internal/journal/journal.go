// Package journal is the one way out for a run's words. It masks secrets, escapes control
// characters, drops repeated warnings, and hands events to the caller one at a time.
package journal

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/status"
)

// Journal is safe for concurrent use.
type Journal struct {
	// secretsMu is apart from mu, which is held while the caller handles an event.
	secretsMu sync.Mutex
	secrets   map[string]bool
	names     []string
	// The maskers are built on first use, as most runs have no text to mask. Only sparing leaves the names readable.
	strict, sparing *text.Masker
	decrypted       decrypted

	mu       sync.Mutex
	onEvent  func(report.Event)
	warnings []report.Warning
	warned   map[report.Warning]bool
}

// New returns a journal that calls onEvent, which may be nil.
func New(onEvent func(report.Event)) *Journal {
	return &Journal{onEvent: onEvent, secrets: map[string]bool{}, warned: map[report.Warning]bool{}}
}

// Hide masks these values in all later text. It leaves out short ones, since a run's text is mostly
// settle's own: a Secret that holds "1" would turn "1 of 3 pods" into a riddle that gives the value away.
func (j *Journal) Hide(secrets []string) {
	j.secretsMu.Lock()
	defer j.secretsMu.Unlock()
	for _, secret := range secrets {
		if !text.IsShort(secret) && !j.secrets[secret] {
			j.secrets[secret] = true
			j.strict = nil
		}
	}
}

// Spare keeps these names, images and paths readable in later messages, even if a secret is part of one.
func (j *Journal) Spare(names []string) {
	j.secretsMu.Lock()
	defer j.secretsMu.Unlock()
	j.names = append(j.names, names...)
	j.strict = nil
}

// Emit stamps the event and sends it.
func (j *Journal) Emit(event report.Event) {
	event.Message = j.Line(event.Message)
	event.Reason = j.code(event.Reason)
	event.Troubles = j.Troubles(event.Troubles)
	j.mu.Lock()
	defer j.mu.Unlock()
	if event.Type == report.WarningEvent {
		warning := report.Warning{Object: event.Object, Message: event.Message}
		if j.warned[warning] {
			return
		}
		j.warned[warning] = true
		j.warnings = append(j.warnings, warning)
	}
	if j.onEvent != nil {
		event.Time = time.Now().UTC().Truncate(time.Millisecond)
		j.onEvent(event)
	}
}

// Status sends a verdict.
func (j *Journal) Status(object manifest.Ref, v status.Verdict) {
	j.Emit(report.Event{Type: report.StatusEvent, Object: object, State: v.State, Reason: v.Reason, Message: v.Message, Progress: v.Progress, Troubles: v.Troubles})
}

// Warnf sends a warning, unless the same one has been sent. The object may be zero.
func (j *Journal) Warnf(object manifest.Ref, format string, args ...any) {
	j.Emit(report.Event{Type: report.WarningEvent, Object: object, Message: fmt.Sprintf(format, args...)})
}

// Warn is [Journal.Warnf] for several.
func (j *Journal) Warn(warnings ...report.Warning) {
	for _, warning := range warnings {
		j.Warnf(warning.Object, "%s", warning.Message)
	}
}

// Close sends no more events, and returns the warnings.
func (j *Journal) Close() []report.Warning {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.onEvent = nil
	return slices.Clone(j.warnings)
}

// Reopen sends events again after [Journal.Close].
func (j *Journal) Reopen(onEvent func(report.Event)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.onEvent = onEvent
}

// Mask hides the secrets in s, and changes nothing else.
func (j *Journal) Mask(s string) string {
	if text.IsShort(s) {
		return s
	}
	_, sparing := j.maskers()
	return j.MaskDecrypted(sparing.Mask(s))
}

// MaskValue is [Journal.Mask] for a field that is known to be no name, so that nothing in it is spared.
func (j *Journal) MaskValue(s string) string {
	strict, _ := j.maskers()
	return strict.Mask(s)
}

func (j *Journal) maskers() (strict, sparing *text.Masker) {
	j.secretsMu.Lock()
	defer j.secretsMu.Unlock()
	if j.strict == nil {
		j.strict = text.NewMasker(slices.Collect(maps.Keys(j.secrets)))
		j.sparing = j.strict.Sparing(j.names)
	}
	return j.strict, j.sparing
}

var identifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z][\w.,:/-]*$`) })

// code leaves a reason or a cause as it is, since programs compare it. Some controllers write a sentence there, which is masked.
func (j *Journal) code(s string) string {
	if identifier().MatchString(s) {
		return s
	}
	return j.Line(s)
}

// Line makes s safe to show, on one line.
func (j *Journal) Line(s string) string { return text.Line(j.Mask(s)) }

// Block makes s safe to show, and keeps its lines.
func (j *Journal) Block(s string) string { return text.Block(j.Mask(s)) }

// Troubles returns a copy that is safe to show.
func (j *Journal) Troubles(troubles []status.Trouble) []status.Trouble {
	safe := slices.Clone(troubles)
	for i, trouble := range safe {
		safe[i].Cause = status.Cause(j.code(string(trouble.Cause)))
		safe[i].Message, safe[i].Remedy = j.Line(trouble.Message), j.Line(trouble.Remedy)
	}
	return safe
}

// Verdict returns the part of v that is for people, safe to show.
func (j *Journal) Verdict(v status.Verdict) status.Verdict {
	return status.Verdict{State: v.State, Reason: j.code(v.Reason), Message: j.Line(v.Message), Progress: v.Progress, Troubles: j.Troubles(v.Troubles)}
}
