package record

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/plan"
)

// ErrNoSnapshot is for a revision whose input was not stored, or has been damaged since.
var ErrNoSnapshot = errors.New("its manifests were not stored, or are damaged")

// Snapshot is the input of one revision.
type Snapshot struct {
	Objects []manifest.Object `json:"objects,omitempty"`
	Plan    *plan.Plan        `json:"plan,omitempty"`
	Cleanup *plan.Plan        `json:"cleanup,omitempty"`
	// Values are those that the charts were given. No digest covers them, so [WithValues] adds them last.
	Values json.RawMessage `json:"values,omitempty"`
	// CRDsFolder names the CRDs that came from a crds folder. No digest covers it either, and [WithMarks] adds it.
	CRDsFolder []string `json:"crdsFolder,omitempty"`
	// Parameters and Notes are the input's. No digest of objects covers them, and [WithFields] adds them.
	Parameters map[string]string `json:"parameters,omitempty"`
	Notes      string            `json:"notes,omitempty"`
	// Tests are as they were rendered. No digest of objects covers them either, so changing one runs no hook.
	Tests []manifest.Object `json:"tests,omitempty"`
	// Secrets are values that the snapshot holds and that must be masked, besides those of its own Secrets.
	Secrets []string `json:"secrets,omitempty"`
}

// Digest is a short fingerprint of data.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return base64.RawStdEncoding.EncodeToString(sum[:12])
}

// Encode returns the snapshot's stored form, before compression.
func (s Snapshot) Encode() ([]byte, error) {
	objects := s.Objects
	s.Objects = nil
	rest, err := json.Marshal(s)
	if err != nil || len(objects) == 0 {
		return rest, err
	}
	// The objects are encoded one by one into room that is made once. The encoder would double
	// a buffer of its own until all of them fit, copy that, and keep it for later calls.
	size := 0
	for _, object := range objects {
		size += kube.TextSize(object.Object)
	}
	encoded := append(make([]byte, 0, size+size/8), `{"objects":[`...)
	for _, object := range objects {
		one, err := json.Marshal(object.Object)
		if err != nil {
			return nil, err
		}
		encoded = append(append(encoded, one...), ',')
	}
	encoded[len(encoded)-1] = ']'
	if string(rest) != "{}" {
		encoded = append(encoded, ',')
	}
	return slices.Clip(append(encoded, rest[1:]...)), nil
}

// WithValues adds values to an encoded snapshot, without encoding its objects a second time.
func WithValues(encoded []byte, values json.RawMessage) []byte {
	if len(values) == 0 {
		return encoded
	}
	if string(encoded) == "{}" {
		return fmt.Appendf(nil, `{"values":%s}`, values)
	}
	return slices.Concat(fmt.Appendf(nil, `{"values":%s,`, values), encoded[1:])
}

// WithMarks adds to an encoded snapshot which of its CRDs came from a crds folder, even if none did.
func WithMarks(encoded []byte, objects []manifest.Object) []byte {
	names := []string{}
	hasCRDs := false
	for _, object := range objects {
		isCRD := kube.KindOf(object.Unstructured) == kube.CRD
		hasCRDs = hasCRDs || isCRD
		if isCRD && object.InCRDsFolder {
			names = append(names, object.GetName())
		}
	}
	if !hasCRDs {
		return encoded
	}
	list, _ := json.Marshal(names) // strings cannot fail
	return slices.Concat(fmt.Appendf(nil, `{"crdsFolder":%s,`, list), encoded[1:])
}

// WithFields adds to an encoded snapshot the fields of another, which has only text and tests.
func WithFields(encoded []byte, more Snapshot) []byte {
	fields, _ := json.Marshal(more) // A run has checked that its objects are JSON.
	switch {
	case string(fields) == "{}":
		return encoded
	case string(encoded) == "{}":
		return fields
	}
	return slices.Concat(fields[:len(fields)-1], []byte(","), encoded[1:])
}

// WriteSnapshot stores an encoded snapshot.
func (s *Store) WriteSnapshot(ctx context.Context, blob string, encoded []byte) error {
	return s.writeBlob(ctx, blob, compress(encoded))
}

// ReadSnapshot returns a revision's input.
func (s *Store) ReadSnapshot(ctx context.Context, revision Revision) (Snapshot, error) {
	var snapshot Snapshot
	packed, err := s.readBlob(ctx, revision.Blob)
	if err == nil {
		if _, damage := s.unpack(packed, &snapshot); damage != nil {
			err = ErrNoSnapshot
		}
	}
	if errors.Is(err, errBlobMissing) {
		err = ErrNoSnapshot
	}
	if err != nil {
		return Snapshot{}, fmt.Errorf("revision %d of app %s: %w", revision.Number, s.App, err)
	}
	origin := manifest.Origin{File: fmt.Sprintf("revision %d", revision.Number)}
	for i := range snapshot.Tests {
		snapshot.Tests[i].Origin = origin
	}
	for i, object := range snapshot.Objects {
		// The first release stored no marks. Any of its CRDs may be from a crds folder, so none is downgraded.
		isMarked := snapshot.CRDsFolder == nil || slices.Contains(snapshot.CRDsFolder, object.GetName())
		snapshot.Objects[i].InCRDsFolder = isMarked && kube.KindOf(object.Unstructured) == kube.CRD
		snapshot.Objects[i].Origin = origin
	}
	return snapshot, nil
}
