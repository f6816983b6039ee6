package normalize

import (
	"encoding/json"

	"github.com/settle/settle/manifest"
)

const lastAppliedAnnotation = "kubectl.kubernetes.io/last-applied-configuration"

// stripServerFields removes what only a cluster can say of an object.
func (d *draft) stripServerFields() {
	delete(d.root, "status")
	for _, key := range []string{
		"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp",
		"deletionGracePeriodSeconds", "managedFields", "selfLink",
	} {
		delete(d.metadata, key)
	}
	d.removeMarks("labels", "applyset.kubernetes.io/part-of")
	d.removeMarks("annotations", lastAppliedAnnotation, "deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation")

	// Go programs write a null creationTimestamp into every template.
	for _, template := range templatePaths(d.kind) {
		d.remove(template.to("metadata"), "creationTimestamp")
	}
	if d.is("apps", "StatefulSet") {
		claims := path{"spec", "volumeClaimTemplates"}
		for i := range listAt(d.root, claims...) {
			d.remove(claims.index(i), "status")
			d.remove(claims.index(i).to("metadata"), "creationTimestamp")
		}
	}
}

func (d *draft) is(group, kind string) bool { return d.kind.Group == group && d.kind.Kind == kind }

// removeMarks deletes labels or annotations, and their map if that leaves it empty.
func (d *draft) removeMarks(from string, keys ...string) {
	marks := mapAt(d.metadata, from)
	for _, key := range keys {
		delete(marks, key)
	}
	if marks != nil && len(marks) == 0 {
		delete(d.metadata, from)
	}
}

func exportedUIDs(objects []manifest.Object) map[string]bool {
	uids := map[string]bool{}
	for _, object := range objects {
		if object.Unstructured == nil {
			continue
		}
		if uid := stringAt(object.Object, "metadata", "uid"); uid != "" {
			uids[uid] = true
		}
	}
	return uids
}

// stripExport removes what a cluster filled in but an author might also have written.
// So it acts only on an object with a UID, which no author writes.
func (d *draft) stripExport(exported map[string]bool) {
	if stringAt(d.metadata, "uid") == "" {
		return
	}
	d.stripOwners(exported)
	switch {
	case d.is("", "Service"):
		if stringAt(d.root, "spec", "clusterIP") != "None" && valueAt(d.lastApplied(), "spec", "clusterIP") == nil {
			d.remove(path{"spec"}, "clusterIP", "clusterIPs")
		}
	case d.is("batch", "Job") && valueAt(d.root, "spec", "manualSelector") != true:
		generated := []string{"controller-uid", "batch.kubernetes.io/controller-uid", "job-name", "batch.kubernetes.io/job-name"}
		d.remove(path{"spec"}, "selector")
		d.remove(path{"spec", "template", "metadata", "labels"}, generated...)
		d.removeMarks("labels", generated...)
	}
}

// stripOwners saves the object from the garbage collector, which deletes it if no owner has the UID that it names.
func (d *draft) stripOwners(exported map[string]bool) {
	owners := mapsAt(d.metadata, "ownerReferences")
	if len(owners) == 0 {
		return
	}
	delete(d.metadata, "ownerReferences")
	remade := d.is("", "Pod") || d.is("apps", "ReplicaSet") || d.is("apps", "ControllerRevision") ||
		d.is("batch", "Job") || d.is("discovery.k8s.io", "EndpointSlice")
	for _, owner := range owners {
		if remade && owner["controller"] == true && exported[stringAt(owner, "uid")] {
			d.leftOut = true
			d.warnf("left out: it was made by %s %s, which is also in the input", stringAt(owner, "kind"), stringAt(owner, "name"))
			return
		}
	}
	d.warnf("its ownerReferences are left out: it was exported from a cluster, and would be deleted wherever its owner has another UID")
}

func (d *draft) lastApplied() fields {
	var saved fields
	if json.Unmarshal([]byte(stringAt(d.metadata, "annotations", lastAppliedAnnotation)), &saved) != nil {
		return nil
	}
	return saved
}
