package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/settle/settle/manifest"
)

// FieldManager is the name under which settle owns fields.
const FieldManager = "settle"

// MetadataOnly is a [Request.Accept] that spares the server sending an object back whole.
const MetadataOnly = jsonType + ";as=PartialObjectMetadata;g=meta.k8s.io;v=v1," + jsonType

// Address is where one object lives.
type Address struct {
	Resource
	Namespace, Object string
}

// At returns the address of an object of this resource.
func (r Resource) At(namespace, name string) Address {
	if !r.Namespaced {
		namespace = ""
	}
	return Address{r, namespace, name}
}

// Ref is the identity of the object at the address.
func (a Address) Ref() manifest.Ref {
	return manifest.Ref{Group: a.Group, Kind: a.Kind, Namespace: a.Namespace, Name: a.Object}
}

func (a Address) path() string { return a.Path(a.Namespace, a.Object) }

// Read asks for the object.
func (a Address) Read() Request { return Request{Method: http.MethodGet, Path: a.path()} }

// Create posts the object.
func (a Address) Create(body []byte) Request {
	return Request{Method: http.MethodPost, Path: a.Path(a.Namespace, ""), Query: managedBy(FieldManager), Body: body}
}

// Update replaces the object.
func (a Address) Update(body []byte) Request {
	return Request{Method: http.MethodPut, Path: a.path(), Query: managedBy(FieldManager), Body: body}
}

// Save creates an object of a built-in type or, if it has a resource version, replaces that version.
func (a Address) Save(object metav1.Object) Request {
	body, _ := json.Marshal(object) // such a type holds nothing that could fail
	if object.GetResourceVersion() == "" {
		return a.Create(body)
	}
	return a.Update(body)
}

// Patch changes the object in the name of manager.
func (a Address) Patch(kind types.PatchType, manager string, body []byte) Request {
	return Request{Method: http.MethodPatch, Path: a.path(), Query: managedBy(manager), ContentType: string(kind), Body: body}
}

// Delete removes the object.
func (a Address) Delete(options metav1.DeleteOptions) Request {
	options.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "DeleteOptions"}
	body, _ := json.Marshal(options) // it holds nothing that could fail
	return Request{Method: http.MethodDelete, Path: a.path(), Body: body}
}

func managedBy(manager string) url.Values { return url.Values{"fieldManager": {manager}} }

// Get returns nil, and no error, for an object that does not exist.
func (s *Session) Get(ctx context.Context, at Address) (*unstructured.Unstructured, error) {
	return s.Find(ctx, at.Read())
}

// Find is [Session.Get] for a request that the caller has adjusted.
func (s *Session) Find(ctx context.Context, read Request) (*unstructured.Unstructured, error) {
	response, err := s.Do(ctx, read)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return Decode(response.Body)
}

// Into sends the request and reads the answer into a typed object.
func (s *Session) Into(ctx context.Context, r Request, object any) error {
	response, err := s.Do(ctx, r)
	if err != nil {
		return err
	}
	return json.Unmarshal(response.Body, object)
}

// Decode reads one object.
func Decode(data []byte) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	if err := kjson.Unmarshal(data, &object.Object); err != nil {
		return nil, fmt.Errorf("reading the server's answer: %w", err)
	}
	return object, nil
}

// Older reports whether resource version a is known to come before b. An aggregated API's may not be comparable.
func Older(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order < 0
}
