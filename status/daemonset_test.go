package status_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func aDaemonSet(desired, scheduled, updated, ready int, layers ...string) *unstructured.Unstructured {
	base := fmt.Sprintf(`metadata: {annotations: {deprecated.daemonset.template.generation: "2"}},
 status: {desiredNumberScheduled: %d, currentNumberScheduled: %d, updatedNumberScheduled: %d, numberReady: %d, numberAvailable: %[4]d}`, desired, scheduled, updated, ready)
	return aWorkload("DaemonSet", append([]string{base}, layers...)...)
}

func aDaemon(node string, layers ...string) *unstructured.Unstructured {
	return aPod("web-"+node, append([]string{ofNewRevision, `spec: {nodeName: ` + node + `}`}, layers...)...)
}

func TestDaemonSet(t *testing.T) {
	revision := func(hash string, number int) *unstructured.Unstructured {
		return anObject("apps/v1", "ControllerRevision", ownedBy("web"), fmt.Sprintf(`metadata: {name: %s, labels: {app: web, controller-revision-hash: %[1]s}}, revision: %d`, hash, number))
	}
	checkScenes(t, []scene{
		{name: "ready", object: aDaemonSet(2, 2, 2, 2), asks: "nothing", want: "ready: 2 of 2 pods ready"},
		{name: "just created", object: aDaemonSet(0, 0, 0, 0, `status: {observedGeneration: 0}`), want: "progressing: waiting for its controller to see this generation"},
		{name: "no nodes", object: aDaemonSet(0, 0, 0, 0), want: "ready: no node is eligible to run it"},
		{name: "old pods are ready", object: aDaemonSet(2, 2, 0, 2), denied: "Pod", want: "progressing: 0 of 2 new pods ready"},
		{name: "broken old pod", object: aDaemonSet(1, 1, 0, 0), related: objectList{aDaemon("a", ofOldRevision, imageAbsent)}, want: "progressing: 0 of 1 new pod ready"},
		{name: "OnDelete", object: aDaemonSet(2, 2, 1, 2, onDelete), related: objectList{aDaemon("a", podServing), aDaemon("b", ofOldRevision, podServing)},
			want: "progressing passing AwaitingDeletion: its update strategy is OnDelete, so someone has to delete 1 old pod (web-b)"},
		{name: "rolled back to pods that never left", object: aDaemonSet(1, 1, 1, 1, noProbes),
			related: objectList{aDaemon("a", ofOldRevision, podUnprobed, podServing), revision("old", 3), revision("bad", 2)}, want: "ready unproven×1: 1 of 1 pod ready"},
		{name: "quota", object: aDaemonSet(1, 0, 0, 0), related: objectList{aWarning("web", "FailedCreate", "Error creating: "+quotaText)}, want: "progressing suspect " + quotaVerdict},
	})
}

func TestDaemonSetIgnoresNodesThatComeLater(t *testing.T) {
	start := scene{name: "start", object: aDaemonSet(2, 2, 1, 1), related: objectList{aDaemon("a"), aDaemon("b", ofOldRevision, podServing)}, want: "progressing: 0 of 2 new pods ready"}
	checkStory(t, start,
		scene{name: "c comes, while b is between pods", object: aDaemonSet(3, 2, 2, 1), related: objectList{aDaemon("a", podServing), aDaemon("c", imageAbsent)}, want: "progressing: 1 of 3 pods ready"},
		scene{name: "b starts", object: aDaemonSet(3, 3, 3, 1), related: objectList{aDaemon("a", podServing), aDaemon("b"), aDaemon("c", imageAbsent)}, want: "progressing: 1 of 2 pods ready"},
		scene{name: "b serves", object: aDaemonSet(3, 3, 3, 2), related: objectList{aDaemon("a", podServing), aDaemon("b", podServing), aDaemon("c")}, denied: "Node", want: "ready: 2 of 2 pods ready"},
	)
	checkStory(t, start,
		scene{name: "the pods are ahead of the status", object: aDaemonSet(2, 2, 1, 2), related: objectList{aDaemon("a", podServing), aDaemon("c")}, want: "progressing: 1 of 2 new pods ready"},
		scene{name: "b has gone, and c has come", object: aDaemonSet(2, 2, 2, 1), related: objectList{aDaemon("a", podServing), aDaemon("c")}, denied: "Node", want: "ready: 1 of 1 pod ready"},
	)
	node := func(name string) *unstructured.Unstructured {
		return layered(`apiVersion: v1, kind: Node, metadata: {name: ` + name + `}`)
	}
	checkStory(t, start,
		scene{name: "b has gone and left its pod", object: aDaemonSet(2, 2, 2, 1),
			related: objectList{aDaemon("a", podServing), aDaemon("b", ofOldRevision), aDaemon("c"), node("a"), node("c")}, want: "ready: 1 of 1 pod ready"},
	)
	checkStory(t, start,
		scene{name: "every node was replaced", object: aDaemonSet(1, 1, 1, 0), related: objectList{aDaemon("c")}, want: "progressing: 0 of 1 pod ready"},
	)
}
