package settle

import "github.com/settle/settle/internal/record"

// Controller is an object in an app's namespace, such as an App, for which a controller deploys that app.
type Controller struct {
	APIVersion string
	Kind       string
	Name       string
}

// WithController has the client work for a controller's object, which an apply notes in the app's record. For as long as
// that object exists, other clients' changes to the app are refused. If its spec.suspend is true, only other controllers' are.
//
// The client deletes only an app that has this note. As it may serve many tenants, it refuses a source's
// list of more than 32 MiB, and reads no stored revision of more than 64 MiB.
func WithController(controller Controller) Option {
	return func(s *settings) { s.controller = record.Controller(controller) }
}
