package instance

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/settle/settle/internal/controller/api/kudo"
)

const childTask = "KudoOperator"

// packages are an OperatorVersion, and all those that it may deploy as children.
type packages struct {
	// root is nil if it does not exist.
	root   *kudo.OperatorVersion
	byName map[string]*kudo.OperatorVersion
}

// findPackages returns what it could find, even with an error.
func findPackages(versions []kudo.OperatorVersion, name string) (packages, error) {
	i := slices.IndexFunc(versions, func(v kudo.OperatorVersion) bool { return v.Name == name })
	if i < 0 {
		return packages{}, fmt.Errorf("there is no OperatorVersion %s in this namespace; create it, or name another", name)
	}
	found := packages{root: &versions[i], byName: map[string]*kudo.OperatorVersion{}}
	return found, found.add(found.root, versions)
}

// add takes in every version that fits a task, and leaves it to the rendering to choose the highest.
func (p packages) add(parent *kudo.OperatorVersion, versions []kudo.OperatorVersion) error {
	if p.byName[parent.Name] != nil {
		return nil
	}
	p.byName[parent.Name] = parent
	for _, task := range parent.Spec.Tasks {
		if task.Kind != childTask {
			continue
		}
		hasChild := false
		for i := range versions {
			if !fits(versions[i].Spec, task.Spec) {
				continue
			}
			hasChild = true
			if err := p.add(&versions[i], versions); err != nil {
				return err
			}
		}
		if !hasChild {
			wanted := strings.Fields(task.Spec.Package + " " + task.Spec.AppVersion + " " + task.Spec.OperatorVersion)
			return fmt.Errorf("the task %q of %s needs an OperatorVersion for %s, and this namespace has none; create it",
				task.Name, parent.Name, strings.Join(wanted, "-"))
		}
	}
	return nil
}

func fits(version kudo.OperatorVersionSpec, task kudo.TaskSpec) bool {
	return version.Operator.Name == task.Package &&
		(task.OperatorVersion == "" || task.OperatorVersion == version.Version) &&
		(task.AppVersion == "" || task.AppVersion == version.AppVersion)
}

func (p packages) specs() map[string]kudo.OperatorVersionSpec {
	specs := map[string]kudo.OperatorVersionSpec{}
	for name, version := range p.byName {
		specs[name] = version.Spec
	}
	return specs
}

// digest changes when one of the packages is edited, made anew or deleted.
func (p packages) digest() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(p.byName)) {
		parts = append(parts, fmt.Sprint(p.byName[name].UID, " ", p.byName[name].Generation))
	}
	return digestOf(parts)
}

// specDigest stands for an Instance's version and parameters. The UID keeps two Instances with the same values from showing that.
func specDigest(instance *kudo.Instance) string {
	parts := []string{string(instance.UID), instance.Spec.OperatorVersion.Name}
	for _, name := range slices.Sorted(maps.Keys(instance.Spec.Parameters)) {
		parts = append(parts, name, instance.Spec.Parameters[name])
	}
	return digestOf(parts)
}

func digestOf(parts []string) string {
	const shownBytes = 12
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:shownBytes])
}
