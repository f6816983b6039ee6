package engine

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/graph"
)

// KindOf returns the kind of a node's object. Its version is empty when only the identity is known.
func KindOf(node *graph.Node) schema.GroupVersionKind {
	if node.Item.Unstructured == nil {
		return node.Ref.GroupKind().WithVersion("")
	}
	return node.Item.GroupVersionKind()
}
