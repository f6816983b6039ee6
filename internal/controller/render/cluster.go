package render

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/rest"

	"github.com/settle/settle/source"
)

// askingCluster is the cluster as a worker sees it. It has no credentials, and asks the run for everything.
type askingCluster struct {
	past past

	// mu allows one question at a time.
	mu      sync.Mutex
	send    func(fromWorker) error
	answers <-chan *answer
}

func (c *askingCluster) ask(ctx context.Context, q question) (*answer, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.send(fromWorker{Question: &q}); err != nil {
		return &answer{}, err
	}
	select {
	case <-ctx.Done():
		return &answer{}, context.Cause(ctx)
	case a := <-c.answers:
		switch {
		case a.Status != nil:
			return a, &wrapped{message: a.Message, cause: &apierrors.StatusError{ErrStatus: *a.Status}}
		case a.Failed:
			return a, errors.New(a.Message)
		}
		return a, nil
	}
}

func (c *askingCluster) Past(context.Context) (source.Past, error) {
	return source.Past{
		Revision:       c.past.Revision,
		Installed:      c.past.Installed,
		Memory:         c.past.Memory,
		Values:         c.past.Values,
		ReleaseValues:  c.past.ReleaseValues,
		UnfinishedPlan: c.past.UnfinishedPlan,
	}, nil
}

func (c *askingCluster) Version(ctx context.Context) (string, error) {
	a, err := c.ask(ctx, question{Method: versionMethod})
	return a.Version, err
}

func (c *askingCluster) Kinds(ctx context.Context) ([]schema.GroupVersionKind, error) {
	a, err := c.ask(ctx, question{Method: kindsMethod})
	return a.Kinds, err
}

func (c *askingCluster) Get(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) (*unstructured.Unstructured, error) {
	objects, err := c.objects(ctx, question{Method: getMethod, Kind: kind, Namespace: namespace, Name: name})
	if len(objects) == 0 {
		return nil, err
	}
	return objects[0], nil
}

func (c *askingCluster) List(ctx context.Context, kind schema.GroupVersionKind, namespace string) ([]*unstructured.Unstructured, error) {
	return c.objects(ctx, question{Method: listMethod, Kind: kind, Namespace: namespace})
}

func (c *askingCluster) objects(ctx context.Context, q question) ([]*unstructured.Unstructured, error) {
	a, err := c.ask(ctx, q)
	if err != nil {
		return nil, err
	}
	var objects []*unstructured.Unstructured
	for _, data := range a.Objects {
		object := &unstructured.Unstructured{}
		if err := kjson.Unmarshal(data, &object.Object); err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// Config returns nil, as no format that a worker renders makes its own client.
func (c *askingCluster) Config() *rest.Config { return nil }

// answerFrom puts a worker's question to the run's own cluster. The answer tells of the error too.
func answerFrom(ctx context.Context, cluster source.Cluster, q question) (*answer, error) {
	a := &answer{}
	var objects []*unstructured.Unstructured
	var err error
	switch q.Method {
	case versionMethod:
		a.Version, err = cluster.Version(ctx)
	case kindsMethod:
		a.Kinds, err = cluster.Kinds(ctx)
	case listMethod:
		objects, err = cluster.List(ctx, q.Kind, q.Namespace)
	case getMethod:
		var object *unstructured.Unstructured
		if object, err = cluster.Get(ctx, q.Kind, q.Namespace, q.Name); object != nil {
			objects = append(objects, object)
		}
	default:
		err = fmt.Errorf("a cluster has no method %q", q.Method)
	}
	for i := 0; i < len(objects) && err == nil; i++ {
		var data []byte
		data, err = json.Marshal(objects[i].Object)
		a.Objects = append(a.Objects, data)
	}
	if err == nil {
		return a, nil
	}
	a = &answer{Failed: true, Message: err.Error()}
	if refusal, isStatus := errors.AsType[*apierrors.StatusError](err); isStatus {
		a.Status = &refusal.ErrStatus
	}
	return a, err
}

// pastOf is asked before a job takes a worker, which would otherwise stand idle until the record has been read.
func pastOf(ctx context.Context, cluster source.Cluster) (*past, error) {
	p, err := cluster.Past(ctx)
	return &past{
		Revision:       p.Revision,
		Installed:      p.Installed,
		Memory:         p.Memory,
		Values:         p.Values,
		ReleaseValues:  p.ReleaseValues,
		UnfinishedPlan: p.UnfinishedPlan,
	}, err
}
