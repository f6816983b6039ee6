package record

import "k8s.io/apimachinery/pkg/runtime/schema"

// Controller is the object, in the app's namespace, for which a controller deploys the app.
type Controller struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
}

func (c Controller) String() string { return c.Kind + " " + c.Name }

// GroupVersionKind returns the object's kind.
func (c Controller) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(c.APIVersion, c.Kind)
}

// Is reports whether both are the same object, at whichever version.
func (c Controller) Is(other Controller) bool {
	return c.Name == other.Name && c.GroupVersionKind().GroupKind() == other.GroupVersionKind().GroupKind()
}
