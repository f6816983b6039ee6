package record

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/fault"
)

const (
	projectType      = "settle.dev/project"
	projectKey       = "record"
	projectFormat    = 1
	maxProjectRecord = 512 << 10
)

// Project is the identity of a set of apps.
type Project struct{ Name, Namespace string }

func (p Project) String() string { return p.Namespace + "/" + p.Name }

// Validate checks that the name fits in object names and labels.
func (p Project) Validate() error { return validateName(p.Name, "a project") }

// ProjectStore reads and writes a project's record, whose content is the caller's.
type ProjectStore struct {
	locker
	at cluster.Address
	// Data is the record as last read or written, and nil if there is none.
	Data    json.RawMessage
	version string
}

// NewProjectStore makes no request.
func NewProjectStore(session *cluster.Session, p Project) *ProjectStore {
	return &ProjectStore{
		locker: locker{
			Actor:   Who(),
			session: session,
			leaseAt: cluster.Leases.At(p.Namespace, projectPrefix+p.Name),
			labels:  map[string]string{projectLabel: p.Name},
			noun:    "project",
			subject: p.String(),
		},
		at: cluster.Secrets.At(p.Namespace, projectPrefix+p.Name),
	}
}

// Read fills in Data.
func (s *ProjectStore) Read(ctx context.Context) error {
	var secret corev1.Secret
	err := s.session.Into(ctx, s.at.Read(), &secret)
	if apierrors.IsNotFound(err) {
		s.Data, s.version = nil, ""
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading the record of project %s: %w", s.subject, err)
	}
	name := secret.Namespace + "/" + secret.Name
	switch format, err := strconv.Atoi(secret.Annotations[formatAnnotation]); {
	case err != nil || secret.Type != projectType:
		return &UnreadableError{message: fmt.Sprintf("Secret %s is not a record of settle's: choose another name for the project", name)}
	case format > projectFormat:
		return &UnreadableError{message: fmt.Sprintf("the record in Secret %s has format %d, and this settle reads up to %d: use a newer settle", name, format, projectFormat)}
	case !json.Valid(secret.Data[projectKey]):
		return damaged(&secret, errors.New("it is not JSON"))
	}
	s.Data, s.version = secret.Data[projectKey], secret.ResourceVersion
	return nil
}

// Write replaces the record, or deletes it if there is no data. The caller holds the lock, and has read the record.
func (s *ProjectStore) Write(ctx context.Context, data json.RawMessage) error {
	switch {
	case bytes.Equal(data, s.Data):
		return nil
	case len(data) == 0:
		return s.remove(ctx)
	case len(data) > maxProjectRecord || !json.Valid(data):
		return fault.Refusef("the record of project %s must be JSON of up to %d KiB", s.subject, maxProjectRecord>>10)
	}
	return finishing(ctx, func(ctx context.Context) error { return s.replace(ctx, data) })
}

func (s *ProjectStore) replace(ctx context.Context, data json.RawMessage) error {
	err := s.save(ctx, data)
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) {
		// No other run can have written it, so the write in the way is this one's, whose answer was lost, or an edit by hand.
		if err := s.Read(ctx); err != nil {
			return err
		}
		err = s.save(ctx, data)
	}
	if err != nil {
		return fmt.Errorf("writing the record of project %s: %w", s.subject, err)
	}
	return nil
}

func (s *ProjectStore) save(ctx context.Context, data json.RawMessage) error {
	request := s.at.Save(&corev1.Secret{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{
			Name:            s.at.Object,
			ResourceVersion: s.version,
			Labels:          s.labels,
			Annotations:     map[string]string{formatAnnotation: strconv.Itoa(projectFormat)},
		},
		Type: projectType,
		Data: map[string][]byte{projectKey: data},
	})
	request.Accept = cluster.MetadataOnly
	var written metav1.PartialObjectMetadata
	if err := s.session.Into(ctx, request, &written); err != nil {
		return err
	}
	s.Data, s.version = bytes.Clone(data), written.ResourceVersion
	return nil
}

func (s *ProjectStore) remove(ctx context.Context) error {
	if _, err := s.session.Do(ctx, s.at.Delete(metav1.DeleteOptions{})); err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("deleting the record of project %s: %w", s.subject, err)
	}
	s.Data, s.version = nil, ""
	return nil
}

// ListProjects adds the records of a namespace's projects to found, by "namespace/name". An empty namespace means all.
func ListProjects(ctx context.Context, session *cluster.Session, namespace string, found map[string]json.RawMessage) error {
	list, err := session.List(ctx, cluster.Scope{Resource: cluster.Secrets, Namespace: namespace, Fields: "type=" + projectType})
	if err != nil {
		return fmt.Errorf("listing projects: %w", err)
	}
	for _, item := range list.Items {
		var secret corev1.Secret
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &secret); err != nil {
			return fmt.Errorf("listing projects: %w", err)
		}
		project := Project{Name: strings.TrimPrefix(secret.Name, projectPrefix), Namespace: secret.Namespace}
		found[project.String()] = secret.Data[projectKey]
	}
	return nil
}
