package tenant

import (
	"fmt"
	"hash/fnv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// fieldManager is the name under which settle writes.
const fieldManager = "settle"

// stamp is enough of an object's metadata to tell whether someone else has edited it.
type stamp struct {
	// own and others are digests of who manages which fields, the status aside. Others is zero if nobody else manages any.
	own, others uint64
	// written is the second of settle's last write.
	written    int64
	generation int64
	isDeleted  bool
}

func stampOf(object metav1.Object) stamp {
	s := stamp{generation: object.GetGeneration(), isDeleted: object.GetDeletionTimestamp() != nil}
	for _, entry := range object.GetManagedFields() {
		switch {
		case entry.Subresource == "status":
		case entry.Manager != fieldManager:
			s.others += digestOf(entry)
		default:
			s.own += digestOf(entry)
			if entry.Time != nil {
				s.written = max(s.written, entry.Time.Unix())
			}
		}
	}
	return s
}

func digestOf(entry metav1.ManagedFieldsEntry) uint64 {
	hash := fnv.New64a()
	_, _ = fmt.Fprint(hash, entry.Manager, entry.Time, entry.FieldsV1) // A hash takes every write.
	return hash.Sum64()
}

// isEditOf reports whether anyone but settle may have changed more than the status. Whoever sets a field becomes
// its manager, and whoever removes one takes it from settle's entry but leaves that entry's time as it was.
func (s stamp) isEditOf(before stamp) bool {
	isOwnWrite := s.written != before.written
	return s.others != before.others || s.isDeleted != before.isDeleted || s != before && !isOwnWrite
}

// stamped is what a watch keeps of an object. Annotations can hold a whole Secret, and are dropped with the rest.
type stamped struct {
	metav1.ObjectMeta
	stamp stamp
}

func toStamped(object any) (any, error) {
	whole, ok := object.(*metav1.PartialObjectMetadata)
	if !ok {
		return object, nil
	}
	return &stamped{
		ObjectMeta: metav1.ObjectMeta{Namespace: whole.Namespace, Name: whole.Name, ResourceVersion: whole.ResourceVersion},
		stamp:      stampOf(whole),
	}, nil
}
