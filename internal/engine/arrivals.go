package engine

import (
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/status"
)

// failUnlessMended ends the run, unless what a pod lacked has come and the kubelet has only not tried again yet.
func (r *run) failUnlessMended(t *task, trouble status.Trouble) {
	if trouble.Missing == nil {
		r.fail(t, trouble)
		return
	}
	if t.checking {
		return
	}
	t.checking = true
	missing := trouble.Missing
	resource, _ := r.Kinds.Nearest(missing.Object.GroupKind().WithVersion(""))
	r.spawn(func() func() {
		object, err := r.Session.Get(r.ctx, resource.At(missing.Object.Namespace, missing.Object.Name))
		return func() {
			t.checking = false
			if t.arrived == nil {
				t.arrived = map[status.Missing]bool{}
			}
			t.arrived[*missing] = object != nil && hasKey(object, missing.Key)
			switch {
			case !r.troubled[t] || r.stopping:
			case t.arrived[*missing], err != nil && !apierrors.IsForbidden(err):
				t.timers.Excuse(trouble, time.Now())
				r.touch(t)
			default:
				r.fail(t, trouble)
			}
		}
	})
}

func hasKey(object *unstructured.Unstructured, key string) bool {
	for _, field := range []string{"data", "binaryData"} {
		if _, found, _ := unstructured.NestedFieldNoCopy(object.Object, field, key); found {
			return true
		}
	}
	return key == ""
}

// withArrivals corrects a verdict that repeats the cluster's last complaint of something which has come since.
func withArrivals(verdict status.Verdict, arrived map[status.Missing]bool) status.Verdict {
	for i, trouble := range verdict.Troubles {
		if trouble.Missing == nil || !arrived[*trouble.Missing] {
			continue
		}
		object := trouble.Missing.Object
		message := fmt.Sprintf("%s %q is in place now, and the cluster has yet to try again", object.Kind, object.Name)
		if i == 0 {
			verdict.Message = message
		}
		verdict.Troubles = slices.Clone(verdict.Troubles)
		verdict.Troubles[i].Message, verdict.Troubles[i].Remedy = message, ""
	}
	return verdict
}
