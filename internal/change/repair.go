package change

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/manifest"
)

// Repair is the part of a change that may mend one of the app's own admission webhooks. When that webhook
// refuses the lock or the record, this part is carried out ahead of them, a step at a time until they are admitted.
type Repair struct {
	Configuration manifest.Ref
	// Steps has the configuration first, as the server calls no webhook about that, and then the backend.
	Steps []RepairStep
}

// RepairStep either writes nodes, in order, or deletes the webhook's configuration.
type RepairStep struct {
	Writes []*graph.Node
	Delete *unstructured.Unstructured
	// IsBackend is true of the step that writes what answers the webhook.
	IsBackend bool
}

// WayOut says what to do if the repair is not enough.
func (r Repair) WayOut() string {
	return "if it does not recover, have it leave out the app's namespace, or run " + deleteCommand(r.Configuration)
}

func deleteCommand(ref manifest.Ref) string {
	kind := strings.ToLower(ref.Kind)
	if kube.IsCustom(ref.GroupKind()) {
		kind += "." + ref.Group
	}
	return kubectl("delete", kind, ref)
}

// RepairOf returns the repair of the webhook with this name. It reports false if the change knows no such webhook.
func RepairOf(c Change, g *graph.Graph, name string) (Repair, bool) {
	for _, removal := range c.Removals {
		if removal.Action == Delete && findWebhook(removal.Live, name) != nil {
			return Repair{Configuration: removal.Ref, Steps: []RepairStep{{Delete: removal.Live}}}, true
		}
	}
	for _, task := range c.Tasks {
		webhook := findWebhook(task.Live, name)
		if webhook == nil || task.Manifest == nil {
			continue
		}
		repair := Repair{Configuration: task.Ref}
		if mayGoEarly(task, g) {
			repair.Steps = append(repair.Steps, RepairStep{Writes: []*graph.Node{g.Nodes[task.Node]}})
		}
		if wanted := findWebhook(task.Manifest, name); wanted != nil {
			webhook = wanted
		}
		if writes := backendWrites(c, g, webhook); len(writes) > 0 {
			repair.Steps = append(repair.Steps, RepairStep{Writes: writes, IsBackend: true})
		}
		return repair, true
	}
	return Repair{}, false
}

// findWebhook returns nil unless the object is a webhook configuration with an entry of this name.
func findWebhook(object *unstructured.Unstructured, name string) kube.Fields {
	if object == nil || kube.KindOf(object) != kube.ValidatingWebhook && kube.KindOf(object) != kube.MutatingWebhook {
		return nil
	}
	for _, webhook := range kube.Of(object).Maps("webhooks") {
		if webhook.Text("name") == name {
			return webhook
		}
	}
	return nil
}

// mayGoEarly is true only for a plain write. Hooks, plan steps and replacements always wait for the record.
func mayGoEarly(task Task, g *graph.Graph) bool {
	node := g.Nodes[task.Node]
	return (task.Action == Create || task.Action == Update) && node.Action == graph.Apply && !node.Once
}

// backendWrites returns the writes of what answers a webhook, each after those of the objects that it refers to.
func backendWrites(c Change, g *graph.Graph, webhook kube.Fields) []*graph.Node {
	tasks := map[manifest.Ref]Task{}
	for _, task := range c.Tasks {
		tasks[task.Ref] = task
	}
	var writes []*graph.Node
	var add func(manifest.Ref)
	add = func(ref manifest.Ref) {
		task := tasks[ref]
		if task.Manifest == nil {
			return
		}
		delete(tasks, ref)
		for _, used := range kube.References(task.Manifest) {
			add(used)
		}
		if mayGoEarly(task, g) {
			writes = append(writes, g.Nodes[task.Node])
		}
	}

	service := webhook.Map("clientConfig", "service")
	serviceRef := manifest.Ref{Kind: kube.Service.Kind, Namespace: service.Text("namespace"), Name: service.Text("name")}
	var selector map[string]any
	if wanted := tasks[serviceRef].Manifest; wanted != nil {
		selector = kube.Of(wanted).Map("spec", "selector")
	}
	add(serviceRef)
	// A URL does not tell which workload answers, so any may, as long as writing it now breaks no order.
	var held map[*graph.Node]bool
	if service == nil {
		held = heldBack(c, g)
	}
	for _, task := range c.Tasks {
		if task.Manifest == nil || !kube.KeepsRunning(task.Manifest) {
			continue
		}
		labels := map[string]any(kube.PodTemplate(task.Manifest).Map("metadata", "labels"))
		isSelected := len(selector) > 0 && task.Ref.Namespace == serviceRef.Namespace && kube.IsSubset(selector, labels)
		if isSelected || service == nil && !held[g.Nodes[task.Node]] {
			add(task.Ref)
		}
	}
	return writes
}

// heldBack marks the nodes that come after a hook or a plan step, or after a changed object has become ready.
func heldBack(c Change, g *graph.Graph) map[*graph.Node]bool {
	changes := map[*graph.Node]bool{}
	for _, task := range c.Tasks {
		changes[g.Nodes[task.Node]] = !task.Action.isIdle()
	}
	held := map[*graph.Node]bool{}
	var isHeld func(*graph.Node) bool
	isHeld = func(node *graph.Node) bool {
		if _, known := held[node]; !known {
			held[node] = slices.ContainsFunc(node.After, func(edge graph.Edge) bool {
				return edge.On.Once || edge.Until == graph.Ready && changes[edge.On] || isHeld(edge.On)
			})
		}
		return held[node]
	}
	for _, node := range g.Nodes {
		isHeld(node)
	}
	return held
}
