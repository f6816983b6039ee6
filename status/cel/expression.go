package cel

import (
	"errors"
	"fmt"
	"strings"

	celgo "cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"

	"github.com/settle/settle/internal/text"
)

// The types that an expression can be asked to give.
var (
	boolean = celgo.BoolType
	words   = celgo.StringType
)

var errTooCostly = errors.New("it takes too much work")

// expression is one compiled expression. It is safe for concurrent use.
type expression struct {
	// name is the key or annotation that held it.
	name, source string
	program      celgo.Program
	readsStatus  bool
}

func compile(name, source string, want *celgo.Type) (*expression, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	parsed, issues := env.Parse(source)
	if issues.Err() != nil {
		return nil, describeIssues(name, issues)
	}
	// An object can have any top-level field, so every name is declared. Checking still finds
	// unknown functions and results of the wrong type.
	names, err := variablesIn(parsed)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var variables []celgo.EnvOption
	for variable := range names {
		if _, isType := env.CELTypeProvider().FindIdent(variable); !isType {
			variables = append(variables, celgo.Variable(variable, celgo.DynType))
		}
	}
	env, err = env.Extend(variables...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, describeIssues(name, issues)
	}
	if got := checked.OutputType(); !mayGive(got, want) {
		return nil, fmt.Errorf("%s: the expression must give a %s, but gives %s", name, want, got)
	}
	program, err := env.Program(checked, celgo.CostLimit(maxCost), celgo.CustomDecoratorV2(meterCalls(checked.NativeRep())))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &expression{name: name, source: source, program: program, readsStatus: names["status"] || names["self"]}, nil
}

// mayGive allows for types that are known only when the expression is evaluated.
func mayGive(got, want *celgo.Type) bool {
	if got.Kind() == celgo.ListKind && want.Kind() == celgo.ListKind {
		return mayGive(got.Parameters()[0], want.Parameters()[0])
	}
	return got.Kind() == want.Kind() || got.Kind() == celgo.DynKind
}

func describeIssues(name string, issues *celgo.Issues) error {
	first := issues.Errors()[0]
	place := ""
	if line, column := first.Location.Line(), first.Location.Column()+1; line > 1 {
		place = fmt.Sprintf(" at line %d, column %d of the expression", line, column)
	} else if column > 0 {
		place = fmt.Sprintf(" at column %d", column)
	}
	return fmt.Errorf("%s: bad CEL%s: %s", name, place, text.Line(strings.TrimSuffix(first.Message, " (in container '')")))
}

func (e *expression) run(variables map[string]any) (ref.Val, error) {
	variables[meterVariable] = &meter{arguments: map[int64]ref.Val{}}
	value, _, err := e.program.Eval(variables)
	if errors.As(err, new(interpreter.EvalCancelledError)) {
		return nil, errTooCostly
	}
	return value, err
}

func evaluate[T bool | string](e *expression, variables map[string]any) (T, error) {
	var result T
	value, err := e.run(variables)
	if err != nil {
		return result, err
	}
	result, fits := value.Value().(T)
	if !fits {
		return result, fmt.Errorf("it gives a %s, not a %T", value.Type().TypeName(), result)
	}
	return result, nil
}
