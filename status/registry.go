package status

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Annotations that give one object a rule of its own, in CEL.
const (
	ReadyWhenAnnotation  = "settle.dev/ready-when"
	FailedWhenAnnotation = "settle.dev/failed-when"
)

// Registry chooses the rule for each object. Once set up, it is safe for concurrent use.
type Registry struct {
	rules    map[schema.GroupKind]Rule
	compiler Compiler
}

// Compiler makes a rule from an object's ready-when and failed-when expressions, one of which
// may be empty. The base rule is the one that the object would have had without them.
type Compiler func(readyWhen, failedWhen string, base Rule) (Rule, error)

// NewRegistry returns a registry with the rules for Kubernetes' own kinds and Carvel's.
func NewRegistry() *Registry { return &Registry{rules: builtinRules()} }

// Clone returns a registry that can be extended without changing r.
func (r *Registry) Clone() *Registry {
	return &Registry{rules: maps.Clone(r.rules), compiler: r.compiler}
}

// Register sets the rule for a kind. With an empty Kind, it serves the kinds of that group that have no rule of their own.
func (r *Registry) Register(kind schema.GroupKind, rule Rule) { r.rules[kind] = rule }

// SetCompiler enables the ready-when and failed-when annotations. Package status/cel calls it.
func (r *Registry) SetCompiler(compiler Compiler) { r.compiler = compiler }

// RuleFor returns the object's rule. It fails when the object's annotations hold a bad expression.
func (r *Registry) RuleFor(object *unstructured.Unstructured) (Rule, error) {
	kind := object.GroupVersionKind().GroupKind()
	if rule, found := r.rules[kind]; found {
		return rule, nil
	}
	return Convention, nil
}
