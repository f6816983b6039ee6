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
		Versions []definitionVersion `json:"versions"`
	} `json:"spec"`
}

type definitionVersion struct {
	Name         string `json:"name"`
	Subresources struct {
		Status *struct{} `json:"status"`
	} `json:"subresources"`
	Schema struct {
		Root struct {
			Properties struct {
				Status *struct {
					Properties map[string]struct{} `json:"properties"`
				} `json:"status"`
			} `json:"properties"`
		} `json:"openAPIV3Schema"`
	} `json:"schema"`
}

func (version definitionVersion) declared() Schema {
	status := version.Schema.Root.Properties.Status
	if status == nil {
		if version.Subresources.Status != nil {
			return OpaqueStatus
		}
		return NoStatus
	}
	for _, field := range []string{"conditions", "phase", "state"} {
		if _, declared := status.Properties[field]; declared {
			return ReadinessStatus
		}
	}
	return OpaqueStatus
}

func (saved *savedObjects) addSchemas(object *unstructured.Unstructured) {
	definition, err := convert[definitionView](object)
	if err != nil {
		return
	}
	for _, version := range definition.Spec.Versions {
		saved.schemas[schema.GroupVersionKind{Group: definition.Spec.Group, Version: version.Name, Kind: definition.Spec.Names.Kind}] = version.declared()
	}
}

func (saved *savedObjects) schemaOf(kind schema.GroupVersionKind) (Schema, Availability) {
	declared, found := saved.schemas[kind]
	if !found {
		return OpaqueStatus, Unavailable
	}
	return declared, Known
}
