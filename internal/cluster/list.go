package cluster

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// PageSize keeps each answer short enough to survive proxies and the server's time limit.
const PageSize = 500

// kindDownPatience outlasts the moment that a kind is away after a change to its CRD.
const kindDownPatience = 4 * time.Second

// Scope is a set of objects to list or watch. An empty Namespace means all.
type Scope struct {
	Resource
	Namespace      string
	Labels, Fields string
	MetadataOnly   bool
	// MayBeDown makes a list give up soon on an error that [IsKindDown].
	MayBeDown bool
	// MaxBytes, if set, bounds a list, which is then read in one request.
	MaxBytes int
}

// Scope returns the scope of this one object. The server reads it by key, however many others there are.
func (a Address) Scope() Scope {
	return Scope{Resource: a.Resource, Namespace: a.Namespace, Fields: fields.OneTermEqualSelector("metadata.name", a.Object).String()}
}

func (s Scope) request(metadataKind string) Request {
	r := Request{Method: http.MethodGet, Path: s.Path(s.Namespace, ""), Query: url.Values{}}
	if s.Labels != "" {
		r.Query.Set("labelSelector", s.Labels)
	}
	if s.Fields != "" {
		r.Query.Set("fieldSelector", s.Fields)
	}
	if s.MetadataOnly {
		r.Accept = jsonType + ";as=" + metadataKind + ";g=meta.k8s.io;v=v1," + jsonType
	}
	return r
}

// List is objects, and the version from which a watch sees all that happened to them since.
type List struct {
	metav1.ListMeta
	Items []*unstructured.Unstructured
}

// List reads every page of the scope's present state.
func (s *Session) List(ctx context.Context, scope Scope) (List, error) {
	if scope.MaxBytes > 0 {
		r := scope.request("PartialObjectMetadataList")
		r.MaxBytes = scope.MaxBytes
		return s.list(ctx, scope, r)
	}
	var all List
	for limit := PageSize; ; {
		page, err := s.Page(ctx, scope, limit, all.Continue)
		if apierrors.IsResourceExpired(err) && all.Continue != "" {
			all, limit = List{}, 0 // the pages came too slowly, so ask for all at once
			continue
		}
		if err != nil {
			return List{}, err
		}
		all = List{ListMeta: page.ListMeta, Items: append(all.Items, page.Items...)}
		if all.Continue == "" {
			return all, nil
		}
		limit = 4 * PageSize
	}
}

// Page reads up to limit objects, after those of the page that gave the token.
func (s *Session) Page(ctx context.Context, scope Scope, limit int, token string) (List, error) {
	r := scope.request("PartialObjectMetadataList")
	r.Query.Set("limit", strconv.Itoa(limit))
	if token != "" {
		r.Query.Set("continue", token)
	}
	return s.list(ctx, scope, r)
}

// cachedList may be a moment old, but spares the server's database a scan of the whole namespace.
func (s *Session) cachedList(ctx context.Context, scope Scope) (List, error) {
	r := scope.request("PartialObjectMetadataList")
	r.Query.Set("resourceVersion", "0")
	return s.list(ctx, scope, r)
}

func (s *Session) list(ctx context.Context, scope Scope, r Request) (List, error) {
	if scope.MayBeDown {
		deadline := time.Now().Add(kindDownPatience)
		r.GiveUp = func(err error) bool {
			seconds, _ := apierrors.SuggestsClientDelay(err)
			return IsKindDown(err) && time.Until(deadline) < time.Duration(seconds)*time.Second
		}
	}
	response, err := s.Do(ctx, r)
	if err != nil {
		return List{}, err
	}
	var page struct {
		Metadata metav1.ListMeta  `json:"metadata"`
		Items    []map[string]any `json:"items"`
	}
	if err := kjson.Unmarshal(response.Body, &page); err != nil {
		return List{}, fmt.Errorf("reading the list of %s: %w", scope.Name(), err)
	}
	list := List{ListMeta: page.Metadata, Items: make([]*unstructured.Unstructured, len(page.Items))}
	for i, item := range page.Items {
		list.Items[i] = &unstructured.Unstructured{Object: item}
		list.Items[i].SetGroupVersionKind(scope.GroupVersionKind) // items of built-in kinds come without
	}
	return list, nil
}
