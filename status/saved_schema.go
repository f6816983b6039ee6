package status

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// definitionView is as much of a CustomResourceDefinition as tells what status its kind declares.
type definitionView struct {
	Spec struct {
		Group string `json:"group"`
		Names struct {
			Kind string `json:"kind"`
		} `json:"names"`
		Versions []struct {
			Name   string `json:"name"`
			Schema struct {
				Root map[string]any `json:"openAPIV3Schema"`
			} `json:"schema"`
		} `json:"versions"`
	} `json:"spec"`
}

func (saved *savedObjects) addSchemas(object *unstructured.Unstructured) {
	definition, err := convert[definitionView](object)
	if err != nil {
		return
	}
	for _, version := range definition.Spec.Versions {
		saved.schemas[schema.GroupVersionKind{Group: definition.Spec.Group, Version: version.Name, Kind: definition.Spec.Names.Kind}] = SchemaOf(version.Schema.Root)
	}
}

func (saved *savedObjects) schemaOf(kind schema.GroupVersionKind) (Schema, Availability) {
	declared, found := saved.schemas[kind]
	if !found {
		return OpaqueStatus, Unavailable
	}
	return declared, Known
}
