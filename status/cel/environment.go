package cel

import (
	"fmt"
	"strings"
	"sync"

	celgo "cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
)

// Limits on one expression. The cost limit is the one that the API server puts on a CRD's validation rules.
const (
	maxExpressionLength = 10_000
	maxExpressionDepth  = 100
	maxCost             = 1_000_000
)

var environment = sync.OnceValues(func() (*celgo.Env, error) {
	return celgo.NewEnv(
		celgo.ParserExpressionSizeLimit(maxExpressionLength),
		celgo.ParserRecursionLimit(maxExpressionDepth),
		celgo.EagerlyValidateDeclarations(true),
		celgo.CrossTypeNumericComparisons(true),
		celgo.OptionalTypes(),
		celgo.ASTValidators(celgo.ValidateRegexLiterals(), celgo.ValidateDurationLiterals(), celgo.ValidateTimestampLiterals()),
		ext.Strings(), ext.Lists(), ext.Sets(), ext.Encoders(), ext.Bindings(),
		celgo.Function("condition", celgo.MemberOverload("condition_of_type",
			[]*celgo.Type{celgo.DynType, celgo.StringType}, celgo.MapType(celgo.StringType, celgo.StringType),
			celgo.BinaryBinding(conditionOfType))),
	)
})

// conditionOfType finds a condition in an object, or in any part of one that has conditions. All three
// fields are always there, and empty if unknown, so that an expression needs no guards.
func conditionOfType(holder, name ref.Val) ref.Val {
	fields, _ := holder.Value().(map[string]any)
	if status, isObject := fields["status"].(map[string]any); isObject {
		fields = status
	}
	conditions, _ := fields["conditions"].([]any)
	found := map[string]string{"status": "", "reason": "", "message": ""}
	for _, entry := range conditions {
		condition, _ := entry.(map[string]any)
		if condition["type"] != name.Value() {
			continue
		}
		found["reason"], _ = condition["reason"].(string)
		found["message"], _ = condition["message"].(string)
		switch strings.ToLower(fmt.Sprint(condition["status"])) {
		case "true":
			found["status"] = "True"
		case "false":
			found["status"] = "False"
		default:
			found["status"], _ = condition["status"].(string)
		}
	}
	return types.NewStringStringMap(types.DefaultTypeAdapter, found)
}
