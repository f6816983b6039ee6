package manifest

import (
	"fmt"
	"strings"
	"unicode"
)

// identityFaults checks what is needed to tell which object this is.
func identityFaults(o Object) (faults []error) {
	fail := func(message string, path ...string) {
		origin := o.Origin
		if len(path) > 0 {
			origin = o.OriginOf(path...)
		}
		faults = append(faults, &Error{Origin: origin, Message: message})
	}
	apiVersion, kind := o.GetAPIVersion(), o.GetKind()
	switch {
	case strings.HasPrefix(apiVersion, "kustomize.config.k8s.io/"):
		fail("this is a kustomization, not an object; give its folder as the source")
		return faults
	case o.Object["apiVersion"] == nil && o.Object["kind"] == nil:
		fail("not a Kubernetes object: it has no apiVersion and no kind" + nearMiss(o.Object, "apiVersion") + nearMiss(o.Object, "kind"))
		return faults
	}
	for _, key := range []string{"apiVersion", "kind"} {
		if value := o.Object[key]; isEmpty(value) {
			fail(key + " is missing" + nearMiss(o.Object, key))
		} else if _, ok := value.(string); !ok {
			fail(key+" must be a string", key)
		}
	}
	if strings.Count(apiVersion, "/") > 1 || strings.HasSuffix(apiVersion, "/") {
		fail("apiVersion must be a version or a group and version, such as v1 or apps/v1", "apiVersion")
	}
	if strings.ContainsFunc(kind, isNotOfAKind) {
		fail(fmt.Sprintf("kind %+.80q can hold only ASCII letters, digits and hyphens", kind), "kind")
		return faults
	}
	if o.Object["items"] != nil && (kind == "List" || !isNamed(o.Object)) {
		fail(`a list needs a kind that ends in "List", and items that are a list`)
		return faults
	}
	metadata, _ := o.Object["metadata"].(map[string]any)
	// A kapp Config only instructs the tool, and is written without metadata.
	if !isNamed(o.Object) && (kind != "Config" || !strings.HasPrefix(apiVersion, "kapp.k14s.io/")) {
		fail("metadata.name is missing"+nearMiss(o.Object, "metadata")+nearMiss(metadata, "name"), "metadata")
	}
	for _, key := range []string{"name", "generateName", "namespace"} {
		if _, ok := metadata[key].(string); !ok && metadata[key] != nil {
			fail("metadata."+key+" must be a string; quote it", "metadata", key)
		}
	}
	return faults
}

func isNotOfAKind(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-'
}

// nearMiss points out a key that differs from the wanted one only by case or by characters that cannot be seen.
func nearMiss(fields map[string]any, want string) string {
	found := ""
	for key := range fields {
		if key != want && key > found && strings.EqualFold(strings.Trim(key, " -\u00a0\u200b\ufeff"), want) {
			found = key
		}
	}
	if found == "" {
		return ""
	}
	return fmt.Sprintf("; write %q, not %+q", want, found)
}
