package render

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/inputs"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/source"
)

// toWorker has one of its fields. The first message to a worker is its limit of memory.
type toWorker struct {
	Memory int64   `json:",omitempty"`
	Order  *order  `json:",omitempty"`
	Answer *answer `json:",omitempty"`
}

// fromWorker has one of its fields, or none when the worker says that it is ready.
type fromWorker struct {
	Question    *question `json:",omitempty"`
	Result      *result   `json:",omitempty"`
	OutOfMemory bool      `json:",omitempty"`
}

// order starts a render. The job's Data follows in a frame of its own, which spares the controller copies of it.
type order struct {
	Job            Job
	HasData        bool
	App, Namespace string
	AllowEmpty     bool
	// Past is nil if there is no cluster.
	Past *past
}

// past has bytes where [source.Past] has JSON, of which nil would come back as null.
type past struct {
	Revision                      int
	Installed                     bool
	Memory, Values, ReleaseValues []byte
	UnfinishedPlan                string
}

type method string

const (
	versionMethod method = "Version"
	kindsMethod   method = "Kinds"
	getMethod     method = "Get"
	listMethod    method = "List"
)

// question is a call of [source.Cluster].
type question struct {
	Method          method
	Kind            schema.GroupVersionKind
	Namespace, Name string
}

type answer struct {
	Version string                    `json:",omitempty"`
	Kinds   []schema.GroupVersionKind `json:",omitempty"`
	// Objects are decoded apart, so that their integers stay integers.
	Objects []json.RawMessage `json:",omitempty"`
	Failed  bool              `json:",omitempty"`
	Message string            `json:",omitempty"`
	// Status is the API server's, if the error was its answer.
	Status *metav1.Status `json:",omitempty"`
}

// result is what a render returned, with the parts that the input's own JSON leaves out or would alter.
type result struct {
	Input source.Input
	// Places has one for each object, in the order of [inputs.Each].
	Places         []place
	Memory, Values []byte
	Secrets        [][]byte
	Fault          *fault
	// IsLast asks the pool to end the worker, whose memory is so cut up that another job could run out of it early.
	IsLast bool `json:",omitempty"`
}

type place struct {
	manifest.Origin
	InCRDsFolder bool `json:",omitempty"`
}

func resultOf(input source.Input, err error) *result {
	r := &result{Memory: input.Memory, Values: input.Values, Fault: faultOf(err)}
	for _, secret := range input.Secrets {
		r.Secrets = append(r.Secrets, []byte(secret))
	}
	r.Input = inputs.Each(input, func(object manifest.Object) manifest.Object {
		r.Places = append(r.Places, place{Origin: object.Origin, InCRDsFolder: object.InCRDsFolder})
		return object
	})
	r.Input.Memory = nil
	r.Input.Values = nil
	r.Input.Secrets = nil
	return r
}

func (r *result) open() (source.Input, error) {
	places := r.Places
	input := inputs.Each(r.Input, func(object manifest.Object) manifest.Object {
		if len(places) > 0 {
			object.Origin = places[0].Origin
			object.InCRDsFolder = places[0].InCRDsFolder
			places = places[1:]
		}
		return object
	})
	input.Memory = r.Memory
	input.Values = r.Values
	for _, secret := range r.Secrets {
		input.Secrets = append(input.Secrets, string(secret))
	}
	return input, r.Fault.err()
}
