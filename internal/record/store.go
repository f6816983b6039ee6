package record

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/cluster"
)

// ErrChanged means that someone else wrote the record since it was read.
var ErrChanged = errors.New("the app's record was changed by another run")

// Store reads and writes one app's record.
type Store struct {
	App
	locker
	// OnRead, if set, is shown each record that is read, before the reader has it.
	OnRead func(*Record)
	// MaxUnpacked bounds the JSON of the record's contents, and of a revision. More counts as damage.
	MaxUnpacked int64
	// giveUp is that of the store's writes, as in [cluster.Request].
	giveUp func(error) bool
}

// NewStore makes no request.
func NewStore(session *cluster.Session, app App) *Store {
	return &Store{App: app, MaxUnpacked: maxUnpacked, locker: locker{
		Actor:   Who(),
		session: session,
		leaseAt: app.Lease(),
		labels:  map[string]string{appLabel: app.Name},
		noun:    "app",
		subject: app.String(),
	}}
}

// Read returns an empty record for an app that has none.
func (s *Store) Read(ctx context.Context) (*Record, error) {
	for previous := ""; ; {
		var secret corev1.Secret
		err := s.session.Into(ctx, s.Head().Read(), &secret)
		if apierrors.IsNotFound(err) {
			return &Record{}, nil
		}
		if err != nil {
			return nil, fmt.Errorf("reading the record of app %s: %w", s.App, err)
		}
		r, err := s.open(ctx, &secret)
		// A run may have replaced the blob between the two reads.
		if !errors.Is(err, errBlobMissing) || previous == secret.ResourceVersion {
			return r, err
		}
		previous = secret.ResourceVersion
	}
}

func (s *Store) open(ctx context.Context, secret *corev1.Secret) (*Record, error) {
	r, err := decodeHead(secret)
	if err != nil {
		return nil, err
	}
	packed := r.stored.inline
	if r.stored.blob != "" {
		packed, err = s.readBlob(ctx, r.stored.blob)
		if errors.Is(err, errBlobMissing) {
			return nil, damaged(secret, err)
		} else if err != nil {
			return nil, err
		}
	}
	r.stored.contents, err = s.unpack(packed, &r.Contents)
	if err != nil {
		return nil, damaged(secret, err)
	}
	if s.OnRead != nil {
		s.OnRead(r)
	}
	return r, nil
}

// Save writes the whole record, unless another run has written it since it was read.
func (s *Store) Save(ctx context.Context, r *Record) error {
	contents, err := json.Marshal(r.Contents)
	if err != nil {
		return err
	}
	r.Count = len(r.Members)
	next := r.stored
	if !bytes.Equal(contents, next.contents) {
		next.contents = contents
		packed := compress(contents)
		next.inline = slices.Concat(packed...)
		next.blob = ""
		next.kinds, next.namespaces = spread(r.Members, s.Namespace)
		if len(next.inline) > maxInline {
			next.blob = NewBlobID()
			if err := s.writeBlob(ctx, next.blob, packed); err != nil {
				return err
			}
			next.inline = nil
		}
	}
	return s.write(ctx, r, next)
}

// TrySave is [Store.Save] for the start of a run. It does not wait for a webhook which is down, and does wait
// for its answer when ctx ends, so that the run knows whether it has an end to record.
func (s *Store) TrySave(ctx context.Context, r *Record) error {
	return finishing(ctx, func(ctx context.Context) error { return s.impatient().Save(ctx, r) })
}

// TrySaveSummary is [Store.SaveSummary] that does not wait for a webhook which is down.
func (s *Store) TrySaveSummary(ctx context.Context, r *Record) error {
	return s.impatient().SaveSummary(ctx, r)
}

func (s *Store) impatient() *Store {
	impatient := *s
	impatient.giveUp = isWebhookInTheWay
	return &impatient
}

// SaveSummary writes the record with its contents as they were last saved.
func (s *Store) SaveSummary(ctx context.Context, r *Record) error { return s.write(ctx, r, r.stored) }

func (s *Store) write(ctx context.Context, r *Record, next stored) error {
	secret, err := encodeHead(s.App, r.Summary, next)
	if err != nil {
		return err
	}
	request := s.Head().Save(secret)
	request.Accept = cluster.MetadataOnly
	request.GiveUp = s.giveUp
	var written metav1.PartialObjectMetadata
	err = s.session.Into(ctx, request, &written)
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return s.writeAfterConflict(ctx, r, next)
	}
	if apierrors.IsNotFound(err) && r.Exists() {
		return ErrChanged
	}
	if err != nil {
		return fmt.Errorf("writing the record of app %s: %w", s.App, err)
	}
	next.version = written.ResourceVersion
	next.unused = next.unused || r.stored.blob != "" && r.stored.blob != next.blob
	r.stored = next
	return nil
}

// writeAfterConflict goes on if the write in the way is this run's own, whose answer was lost.
func (s *Store) writeAfterConflict(ctx context.Context, r *Record, next stored) error {
	var secret corev1.Secret
	if err := s.session.Into(ctx, s.Head().Read(), &secret); apierrors.IsNotFound(err) {
		return ErrChanged
	} else if err != nil {
		return fmt.Errorf("reading the record of app %s: %w", s.App, err)
	}
	found, err := decodeHead(&secret)
	if err != nil || found.Holder != r.Holder {
		return ErrChanged
	}
	r.stored.version, next.version = secret.ResourceVersion, secret.ResourceVersion
	return s.write(ctx, r, next)
}

// Remove deletes the record and its revisions. It is emptied first and goes last, so that a run which is
// killed leaves neither a revision without its blob nor a blob that the next run would not find.
// It outlasts ctx by a few seconds, as an interruption would have nothing left to be recorded in.
func (s *Store) Remove(ctx context.Context, r *Record) error {
	ctx, cancel := outlast(ctx)
	defer cancel()
	blobs := r.blobs()
	r.Contents = Contents{}
	r.Revisions = nil
	r.Installed = false
	if err := s.Save(ctx, r); err != nil {
		return err
	}
	if err := s.sweep(ctx, nil, blobs); err != nil {
		return err
	}
	_, err := s.session.Do(ctx, s.Head().Delete(metav1.DeleteOptions{}))
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("deleting the record of app %s: %w", s.App, err)
	}
	return nil
}
