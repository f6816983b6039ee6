package record

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/version"
)

const (
	headType        = "settle.dev/app"
	summaryKey      = "summary"
	contentsKey     = "contents"
	contentsBlobKey = "contents-blob"
	// maxInline leaves room for the summary within a Secret's 1 MiB.
	maxInline = 400 << 10
	// maxNamespaces keeps a hint for other tools within the 256 KiB that annotations may have.
	maxNamespaces = 128 << 10
)

// stored is the head Secret as last read or written.
type stored struct {
	version string
	// contents is the JSON of [Contents], which is kept compressed either inline or in a blob.
	contents, inline  []byte
	blob              string
	kinds, namespaces string
	// unused says that a blob has been replaced.
	unused bool
}

// UnreadableError is for a record that this version must not touch.
type UnreadableError struct {
	message string
	cause   error
}

func (e *UnreadableError) Error() string { return e.message }
func (e *UnreadableError) Unwrap() error { return e.cause }

func damaged(secret *corev1.Secret, cause error) error {
	return &UnreadableError{cause: cause, message: fmt.Sprintf(
		"the record in Secret %s/%s is damaged (%v): restore it, or delete that Secret and apply again, which keeps every object",
		secret.Namespace, secret.Name, cause)}
}

func encodeHead(app App, summary Summary, s stored) (*corev1.Secret, error) {
	encoded, err := json.Marshal(summary)
	if err != nil {
		return nil, err
	}
	secret := &corev1.Secret{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{
			Name: app.headName(), Namespace: app.Namespace, ResourceVersion: s.version,
			Labels: map[string]string{appLabel: app.Name, idLabel: app.ID()},
			Annotations: map[string]string{
				formatAnnotation: strconv.Itoa(Format), toolingAnnotation: "settle/" + version.String(), kindsAnnotation: s.kinds,
			},
		},
		Type: headType,
		Data: map[string][]byte{summaryKey: encoded},
	}
	if s.namespaces != "" && len(s.namespaces) <= maxNamespaces {
		secret.Annotations[namespacesAnnotation] = s.namespaces
	}
	if s.blob != "" {
		secret.Data[contentsBlobKey] = []byte(s.blob)
	} else {
		secret.Data[contentsKey] = s.inline
	}
	return secret, nil
}

// decodeHead reads all but the contents.
func decodeHead(secret *corev1.Secret) (*Record, error) {
	format, err := strconv.Atoi(secret.Annotations[formatAnnotation])
	switch {
	case format > Format:
		return nil, &UnreadableError{message: fmt.Sprintf("the record in Secret %s/%s has format %d, and this settle reads up to %d: use a newer settle, such as %s",
			secret.Namespace, secret.Name, format, Format, secret.Annotations[toolingAnnotation])}
	case err != nil || secret.Type != headType:
		return nil, &UnreadableError{message: fmt.Sprintf("Secret %s/%s is not a record of settle's: choose another name for the app", secret.Namespace, secret.Name)}
	}
	r := &Record{stored: stored{
		version: secret.ResourceVersion, inline: secret.Data[contentsKey], blob: string(secret.Data[contentsBlobKey]),
		kinds: secret.Annotations[kindsAnnotation], namespaces: secret.Annotations[namespacesAnnotation],
	}}
	if err := json.Unmarshal(secret.Data[summaryKey], &r.Summary); err != nil {
		return nil, damaged(secret, err)
	}
	return r, nil
}

// spread lists the members' kinds and other namespaces, as the ApplySet convention writes them.
func spread(members []Member, home string) (kinds, namespaces string) {
	kindSet, namespaceSet := map[string]bool{}, map[string]bool{}
	for _, member := range members {
		kindSet[member.GroupKind().String()], namespaceSet[member.Namespace] = true, true
	}
	delete(namespaceSet, "")
	delete(namespaceSet, home)
	return strings.Join(slices.Sorted(maps.Keys(kindSet)), ","), strings.Join(slices.Sorted(maps.Keys(namespaceSet)), ",")
}
