package engine

import (
	"encoding/json"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/status"
)

// The server publishes a new CRD's schema a moment after serving its kind.
const schemaAttempts = 6

type schemaEntry struct {
	shape        status.Schema
	availability status.Availability
	readers      []*task
}

// schema says what the task's kind declares about its status, and asks the server once if the input does not say.
func (r *run) schema(t *task) (status.Schema, status.Availability) {
	kind := t.at.GroupVersionKind
	if shape, known := r.Kinds.Schema(kind); known {
		return shape, status.Known
	}
	entry := r.schemas[kind]
	if entry == nil {
		entry = &schemaEntry{availability: status.Loading}
		r.schemas[kind] = entry
		r.spawn(func() func() {
			shape, availability := r.fetchSchema(t.at.Resource)
			return func() {
				entry.shape, entry.availability = shape, availability
				for _, reader := range entry.readers {
					r.touch(reader)
				}
			}
		})
	}
	if entry.availability == status.Loading {
		entry.readers = append(entry.readers, t)
	}
	return entry.shape, entry.availability
}

func (r *run) fetchSchema(resource cluster.Resource) (status.Schema, status.Availability) {
	for tried := 1; tried <= schemaAttempts; tried++ {
		schemas, _ := r.Session.Schemas(r.ctx, resource)
		var root map[string]any
		if json.Unmarshal(schemas[resource.GroupVersionKind], &root) == nil {
			return status.SchemaOf(root), status.Known
		}
		if cluster.Pause(r.ctx, cluster.Backoff(tried)) != nil {
			break
		}
	}
	return status.OpaqueStatus, status.Unavailable
}
