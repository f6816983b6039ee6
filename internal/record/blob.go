package record

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/cluster"
)

const (
	blobType = "settle.dev/blob"
	partKey  = "part"
	partsKey = "parts"
	// partSize is well within a Secret's 1 MiB.
	partSize = 768 << 10
	// maxUnpacked is far above any input that settle accepts.
	maxUnpacked = 1 << 30
)

var errBlobMissing = errors.New("one of its parts is missing")

// NewBlobID returns a name for a blob. It is random, as a digest would let Secret values be guessed.
func NewBlobID() string { return strings.ToLower(rand.Text()[:12]) }

func (s *Store) part(id string, index int) cluster.Address {
	return cluster.Secrets.At(s.Namespace, fmt.Sprintf("%s%s.%s.%d", blobPrefix, s.Name, id, index))
}

func (s *Store) writeBlob(ctx context.Context, id string, parts parts) error {
	for i, part := range parts {
		at := s.part(id, i)
		request := at.Save(&corev1.Secret{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
			ObjectMeta: metav1.ObjectMeta{Name: at.Object, Labels: map[string]string{blobLabel: s.Name}},
			Type:       blobType, Immutable: new(true),
			Data: map[string][]byte{partKey: part, partsKey: []byte(strconv.Itoa(len(parts)))},
		})
		request.Accept = cluster.MetadataOnly
		request.GiveUp = s.giveUp
		// A part that exists is from an attempt whose answer was lost.
		if _, err := s.session.Do(ctx, request); err != nil && !apierrors.IsAlreadyExists(err) {
			return fmt.Errorf("writing the record of app %s: %w", s.App, err)
		}
	}
	return nil
}

func (s *Store) readBlob(ctx context.Context, id string) ([]byte, error) {
	var data []byte
	for i, count := 0, 1; i < count; i++ {
		var secret corev1.Secret
		err := s.session.Into(ctx, s.part(id, i).Read(), &secret)
		if apierrors.IsNotFound(err) {
			return nil, errBlobMissing
		}
		if err != nil {
			return nil, fmt.Errorf("reading the record of app %s: %w", s.App, err)
		}
		count, _ = strconv.Atoi(string(secret.Data[partsKey])) // a wrong count shows when the data is unpacked
		data = append(data, secret.Data[partKey]...)
	}
	return data, nil
}

// Sweep deletes the blobs that the saved record does not name. Unless forced, it looks only if a save has left one.
func (s *Store) Sweep(ctx context.Context, r *Record, force bool) error {
	if !force && !r.stored.unused {
		return nil
	}
	return s.sweep(ctx, r.blobs(), nil)
}

// blobs lists those that the saved record names.
func (r *Record) blobs() []string {
	ids := []string{r.stored.blob}
	for _, revision := range r.Revisions {
		ids = append(ids, revision.Blob)
	}
	return ids
}

// sweep deletes all but the used blobs. A user who may not list them can delete only those that are known.
func (s *Store) sweep(ctx context.Context, used, known []string) error {
	list, err := s.session.List(ctx, cluster.Scope{Resource: cluster.Secrets, Namespace: s.Namespace, Labels: blobLabel + "=" + s.Name, MetadataOnly: true})
	if apierrors.IsForbidden(err) {
		s.session.Lacks("list", cluster.Secrets.Name(), s.Namespace, "old revisions may be left in Secrets labelled "+blobLabel+"="+s.Name)
		return s.deleteBlobs(ctx, known)
	}
	if err != nil {
		return fmt.Errorf("listing the revisions of app %s: %w", s.App, err)
	}
	for _, part := range list.Items {
		rest, ours := strings.CutPrefix(part.GetName(), blobPrefix+s.Name+".")
		if id, _, _ := strings.Cut(rest, "."); !ours || slices.Contains(used, id) {
			continue
		}
		_, err := s.session.Do(ctx, cluster.Secrets.At(s.Namespace, part.GetName()).Delete(metav1.DeleteOptions{}))
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("deleting an old revision of app %s: %w", s.App, err)
		}
	}
	return nil
}

func (s *Store) deleteBlobs(ctx context.Context, ids []string) error {
	for _, id := range ids {
		var err error
		for i := 0; id != "" && err == nil; i++ {
			_, err = s.session.Do(ctx, s.part(id, i).Delete(metav1.DeleteOptions{}))
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("deleting an old revision of app %s: %w", s.App, err)
		}
	}
	return nil
}

// parts collects data in pieces of partSize, so that a large blob is never copied to make room.
type parts [][]byte

func (p *parts) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		switch {
		case len(*p) == 0:
			// Most blobs are a few kilobytes.
			*p = append(*p, nil)
		case len((*p)[len(*p)-1]) == partSize:
			*p = append(*p, make([]byte, 0, partSize))
		}
		last := &(*p)[len(*p)-1]
		fits := min(len(rest), partSize-len(*last))
		*last = append(*last, rest[:fits]...)
		rest = rest[fits:]
	}
	return len(data), nil
}

// compressors are reused, as each takes over 1 MB, which is far more than most records.
var compressors = sync.Pool{New: func() any {
	writer, _ := gzip.NewWriterLevel(io.Discard, gzip.BestSpeed) // The level is valid.
	return writer
}}

func compress(data []byte) parts {
	writer := compressors.Get().(*gzip.Writer)
	defer compressors.Put(writer)
	// A writer in the pool must not keep the result alive.
	defer writer.Reset(io.Discard)

	var packed parts
	writer.Reset(&packed)
	// A write to memory cannot fail.
	_, _ = writer.Write(data)
	_ = writer.Close()
	return packed
}

// unpack decodes compressed JSON into value, and returns the JSON.
func (s *Store) unpack(packed []byte, value any) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(reader, s.MaxUnpacked))
	if err != nil {
		return nil, err
	}
	return data, json.Unmarshal(data, value)
}
