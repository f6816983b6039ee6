package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Schemas returns the OpenAPI schema of each kind in the resource's group and version.
// Every user may read these, unlike the CRDs that they come from.
func (s *Session) Schemas(ctx context.Context, resource Resource) (map[schema.GroupVersionKind]json.RawMessage, error) {
	var document struct {
		Components struct {
			Schemas map[string]json.RawMessage `json:"schemas"`
		} `json:"components"`
	}
	if err := s.Into(ctx, Request{Method: http.MethodGet, Path: "/openapi/v3" + resource.root()}, &document); err != nil {
		return nil, err
	}
	schemas := map[schema.GroupVersionKind]json.RawMessage{}
	for name, raw := range document.Components.Schemas {
		var described struct {
			Kinds []schema.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
		}
		if err := json.Unmarshal(raw, &described); err != nil {
			return nil, fmt.Errorf("reading the schema %s: %w", name, err)
		}
		for _, kind := range described.Kinds {
			schemas[kind] = raw
		}
	}
	return schemas, nil
}
