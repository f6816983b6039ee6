package record

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/manifest"
)

// The marks of Kubernetes' ApplySet convention.
const (
	// MemberLabel holds the [App.ID] of the app that an object belongs to.
	MemberLabel = "applyset.kubernetes.io/part-of"

	idLabel              = "applyset.kubernetes.io/id"
	toolingAnnotation    = "applyset.kubernetes.io/tooling"
	kindsAnnotation      = "applyset.kubernetes.io/contains-group-kinds"
	namespacesAnnotation = "applyset.kubernetes.io/additional-namespaces"
)

const (
	appLabel         = "settle.dev/app"
	blobLabel        = "settle.dev/blob-of"
	formatAnnotation = "settle.dev/format"
	headPrefix       = "settle.app."
	blobPrefix       = "settle.blob."
	projectLabel     = "settle.dev/project"
	projectPrefix    = "settle.project."
)

// App is an app's identity.
type App struct{ Name, Namespace string }

func (a App) String() string { return a.Namespace + "/" + a.Name }

// Validate checks that the name fits in object names and labels.
func (a App) Validate() error { return validateName(a.Name, "an app") }

func validateName(name, what string) error {
	if err := CheckName(name); err != nil {
		return fmt.Errorf("%q cannot name %s: %w", name, what, err)
	}
	return nil
}

// CheckName is the rule for an app's or a project's name. Its error is the remedy, and does not quote the name.
func CheckName(name string) error {
	if len(validation.IsDNS1123Subdomain(name)) > 0 || len(name) > validation.LabelValueMaxLength {
		return errors.New("use up to 63 lower-case letters, digits, '-' and '.', with a letter or digit at both ends and on both sides of each '.'")
	}
	return nil
}

// ID is the app's ApplySet identifier, which the convention derives from the record's identity.
func (a App) ID() string {
	sum := sha256.Sum256([]byte(a.headName() + "." + a.Namespace + ".Secret."))
	return "applyset-" + base64.RawURLEncoding.EncodeToString(sum[:]) + "-v1"
}

// Selector selects the app's members.
func (a App) Selector() string { return MemberLabel + "=" + a.ID() }

func (a App) headName() string { return headPrefix + a.Name }

// Head is the Secret that holds the app's record.
func (a App) Head() cluster.Address { return cluster.Secrets.At(a.Namespace, a.headName()) }

// Lease is the app's lock.
func (a App) Lease() cluster.Address { return cluster.Leases.At(a.Namespace, a.headName()) }

// IsReserved reports whether an object has a name that records and locks use.
func IsReserved(ref manifest.Ref) bool {
	stored := ref.Group == "" && ref.Kind == "Secret" || ref.Group == "coordination.k8s.io" && ref.Kind == "Lease"
	return stored && (strings.HasPrefix(ref.Name, headPrefix) || strings.HasPrefix(ref.Name, blobPrefix) || strings.HasPrefix(ref.Name, projectPrefix))
}
