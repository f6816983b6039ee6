// Package cel adds readiness rules written in CEL to a [status.Registry]: a bundled catalogue for
// popular operators, rule files, and the ready-when and failed-when annotations.
//
// An expression sees the object's top-level fields as variables, and the whole object as self.
// Besides CEL's own functions it has optional fields, the extensions for strings, sets, encoders
// and bindings, and self.condition(TYPE), which gives that condition's status, reason and message.
package cel

import (
	"fmt"
	"sync"

	"github.com/settle/settle/status"
)

// Install gives r the bundled catalogue and enables the ready-when and failed-when annotations.
// It compiles nothing until a rule is first used. Call it before [Load], so that rule files win.
func Install(r *status.Registry) {
	registerCatalogue(r)
	r.SetCompiler(new(annotationCompiler).compile)
}

// annotationCompiler remembers expressions, as many objects tend to share a few.
type annotationCompiler struct{ compiled sync.Map }

func (c *annotationCompiler) compile(readyWhen, failedWhen string, base status.Rule) (status.Rule, error) {
	current, err := c.expression(status.ReadyWhenAnnotation, readyWhen)
	if err != nil {
		return nil, err
	}
	failed, err := c.expression(status.FailedWhenAnnotation, failedWhen)
	if err != nil {
		return nil, err
	}
	r := rule{current: current, failed: failed, failureClass: status.Certain}
	return r.over(base), nil
}

func (c *annotationCompiler) expression(annotation, source string) (*expression, error) {
	if source == "" {
		return nil, nil
	}
	key := [2]string{annotation, source}
	if known, found := c.compiled.Load(key); found {
		return known.(*expression), nil
	}
	compiled, err := compile(annotation, source, boolean)
	if err != nil {
		return nil, fmt.Errorf("annotation %w", err)
	}
	c.compiled.Store(key, compiled)
	return compiled, nil
}
