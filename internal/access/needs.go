package access

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/policy"
	"github.com/settle/settle/manifest"
)

// Run is an apply or a rollback that has been decided.
type Run struct {
	change.Decision
	// Observed is what it was decided from.
	Observed change.Observed
	// Replaced are the objects whose update has to become a replacement, which only the server can say.
	Replaced map[manifest.Ref]bool
	// RollsBack says that a failure is to be undone.
	RollsBack bool
}

// Needs lists the permissions of a run. It leaves out the reads that only make it faster or its verdicts
// clearer, such as watches and logs, since the run warns of those itself.
func Needs(run Run) []Need {
	l := &list{Run: run}
	l.addHome()
	l.addRecord()
	l.addTasks()
	l.addRemovals()
	l.addTakeovers()
	return l.needs
}

// list is the needs of a run while they are being gathered.
type list struct {
	Run
	needs []Need
}

func (l *list) add(ref manifest.Ref, purpose string, permissions ...Permission) {
	for _, permission := range permissions {
		l.needs = append(l.needs, Need{Permission: permission, Object: ref, Purpose: purpose})
	}
}

func (l *list) addOptional(ref manifest.Ref, purpose string, permission Permission) {
	l.needs = append(l.needs, Need{Permission: permission, Object: ref, Purpose: purpose, Optional: true})
}

// to is the permission for a request about an object that has been observed.
func (l *list) to(verb string, ref manifest.Ref) Permission {
	resource := schema.ParseGroupResource(l.Observed.Objects[ref].Resource).Resource
	if resource == "" {
		resource = kube.GuessPlural(ref.Kind)
	}
	permission := Permission{Verb: verb, Group: ref.Group, Resource: resource, Namespace: ref.Namespace, Name: ref.Name}
	if ref.GroupKind() == kube.Namespace {
		permission.Namespace = ref.Name
	}
	return permission
}

func (l *list) addHome() {
	home := change.NamespaceRef(l.Change.App.Namespace)
	_, inInput := l.Observed.Objects[home]
	if l.Change.Options.CreateNamespace && !inInput && l.Observed.Namespaces[home.Name] == change.Absent {
		l.add(home, "to create it", Permission{Verb: "create", Resource: cluster.Namespaces.Plural})
	}
}

func (l *list) addRecord() {
	if l.Change.App.Name == "" {
		return
	}
	const forRecord, forLock = "for the app's record", "for the app's lock"
	head, lease := l.Change.App.Head().Ref(), l.Change.App.Lease().Ref()
	l.add(head, forRecord, l.to("get", head))
	if l.Change.IsEmpty() {
		return
	}
	if !l.Observed.Record.Exists() || l.Change.Revision.Snapshot != nil {
		l.add(head, forRecord, l.to("create", head).unnamed())
	}
	l.add(head, forRecord, l.to("update", head))
	if l.Observed.Record.Exists() && l.Change.Revision.Snapshot != nil {
		l.addOptional(head, "to clear away old revisions", l.to("delete", head).unnamed())
	}
	l.add(lease, forLock, l.to("create", lease).unnamed(), l.to("update", lease))
	l.addOptional(lease, "to wait for another run", l.to("get", lease))
	l.addOptional(lease, "to free the lock before it expires", l.to("delete", lease))
}

func (l *list) addTasks() {
	// exists follows each object through the hooks and steps that may write and delete it several times.
	exists := map[manifest.Ref]bool{}
	for _, task := range l.Change.Tasks {
		exists[task.Ref] = task.Live != nil
	}
	for _, task := range l.Change.Tasks {
		node := l.Graph.Nodes[task.Node]
		l.addRead(task.Ref)
		switch task.Action {
		case change.Delete:
			l.add(task.Ref, "to delete it", l.to("delete", task.Ref))
			exists[task.Ref] = false
		case change.Label, change.Share:
			l.add(task.Ref, "to mark it as the app's", l.to("patch", task.Ref))
		case change.Create, change.Recreate, change.Update, change.Replace:
			l.addWrite(node, exists[task.Ref] && task.Action != change.Recreate, task.Action)
			l.addUndo(task, node)
			exists[task.Ref] = true
		}
	}
}

// addRead is met by a list too, as settle tries one for the object's name before it tries a get.
func (l *list) addRead(ref manifest.Ref) {
	l.needs = append(l.needs, Need{Permission: l.to("get", ref), Unless: []Permission{l.to("list", ref)}, Object: ref, Purpose: "to read it"})
}

func (l *list) addWrite(node *graph.Node, exists bool, action change.Action) {
	ref, item := node.Ref, node.Item
	runsAgain := item.Replace == policy.ReplaceEveryRun && change.MayReplace(ref.GroupKind(), item.Policy)
	switch {
	case !exists:
		// An apply is a patch, and the server also asks for create if it makes the object.
		l.add(ref, "to create it", l.to("create", ref), l.to("patch", ref))
		l.addGrant(item)
	case item.Write == policy.CreateOnly && action == change.Create:
		// No earlier step has deleted it, so it is left as it is.
	case action == change.Replace || runsAgain || l.Replaced[ref]:
		// The new object is first tried out with a POST.
		l.add(ref, "to replace it", l.to("create", ref).unnamed(), l.to("patch", ref), l.to("delete", ref))
		l.addGrant(item)
	default:
		l.add(ref, "to change it", l.to("patch", ref))
	}
	if item.Hook != nil && item.Hook.DeleteOnFailure {
		l.addOptional(ref, "to delete it if it fails", l.to("delete", ref))
	}
	for _, mutation := range item.Mutations {
		l.add(mutation.Source, "to copy a value from it", l.to("get", mutation.Source))
	}
	if node.Action == graph.Pipe {
		exec := l.to("create", node.From.Pod)
		exec.Resource += "/exec"
		l.add(node.From.Pod, "to copy a file from it", exec)
	}
}

// addUndo is for the rollback after a failure, which prunes what the run has made.
func (l *list) addUndo(task change.Task, node *graph.Node) {
	isKept := node.Item.Keep.OnPrune || kube.HoldsData(task.Ref.GroupKind()) && !node.Item.Disposable
	if l.RollsBack && !l.Change.Options.NoPrune && task.Live == nil && !node.Once && !isKept {
		l.add(task.Ref, "to roll back after a failure", l.to("delete", task.Ref))
	}
}

func (l *list) addRemovals() {
	for _, removal := range l.Change.Removals {
		ref := removal.Ref
		switch {
		case l.Observed.Objects[ref].Reason == change.ReadDenied:
			l.addRead(ref)
			l.add(ref, "to prune it", l.to("delete", ref))
		case removal.Action == change.Delete:
			l.add(ref, "to prune it", l.to("delete", ref))
		case removal.Action == change.Release:
			l.add(ref, "to let go of it", l.to("patch", ref))
		}
	}
}

func (l *list) addTakeovers() {
	pruned := map[manifest.Ref]bool{}
	for _, removal := range l.Change.Removals {
		pruned[removal.Ref] = removal.Action == change.Delete
	}
	for _, member := range l.Change.Inherited {
		if !pruned[member.Ref] {
			l.add(member.Ref, "to take it over", l.to("patch", member.Ref))
		}
	}
	for _, predecessor := range l.Observed.Predecessors {
		for _, at := range predecessor.Records() {
			permission := Permission{Verb: "delete", Group: at.Group, Resource: at.Plural, Namespace: at.Namespace, Name: at.Object}
			l.add(at.Ref(), "to retire the "+predecessor.Name, permission)
		}
	}
}
