package cel

import (
	"fmt"
	"maps"
	"slices"

	celgo "cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"

	"github.com/settle/settle/internal/text"
)

// variablesIn returns the names that an expression reads. An object can have any top-level field, so a name is
// refused only when it is one slip away from a usual one. Left to evaluation, it would hold a deploy until its timeout.
func variablesIn(parsed *celgo.Ast) (map[string]bool, error) {
	names, own := map[string]bool{}, map[string]bool{}
	ast.PreOrderVisit(parsed.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		switch e.Kind() {
		case ast.IdentKind:
			names[e.AsIdent()] = true
		case ast.ComprehensionKind:
			loop := e.AsComprehension()
			own[loop.IterVar()], own[loop.IterVar2()], own[loop.AccuVar()] = true, true, true
		}
	}))
	for _, name := range slices.Sorted(maps.Keys(names)) {
		meant, near := text.Nearest(name, []string{"status", "spec", "metadata", "self"}, 1)
		// Plurals are real fields: Cilium's policies have specs.
		if near && name != meant && name != meant+"s" && !own[name] {
			return nil, fmt.Errorf("%s looks like a misspelling of %s; if the object has such a field, write self.%[1]s", name, meant)
		}
	}
	return names, nil
}
