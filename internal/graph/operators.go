package graph

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/kube"
)

// Operators knows which of a graph's workloads do the work for which of its other objects.
type Operators struct {
	*backends
	definitions map[schema.GroupKind]*Node
	// Workloads are those that run for good, and so may be operators.
	Workloads []*Node
	// rights has the RBAC rules that the graph gives to each workload.
	rights map[*Node][]kube.Fields
}

// Operators indexes the graph's workloads.
func (g *Graph) Operators() *Operators {
	s := g.written()
	o := &Operators{backends: &backends{scope: s}, definitions: s.definitions(), rights: map[*Node][]kube.Fields{}}
	o.index()
	bindings := s.bindings().members
	for _, node := range s.nodes {
		if !kube.KeepsRunning(node.Item.Unstructured) {
			continue
		}
		o.Workloads = append(o.Workloads, node)
		for _, ref := range node.Item.References() {
			if ref.GroupKind() != kube.ServiceAccount {
				continue
			}
			for _, binding := range bindings[account{ref.Namespace, ref.Name}] {
				o.rights[node] = append(o.rights[node], o.rulesOf(binding)...)
			}
		}
	}
	return o
}

// rulesOf returns the rules that a binding grants, as far as the graph has them.
func (o *Operators) rulesOf(binding *Node) []kube.Fields {
	if binding.Item.Fields().Text("roleRef", "name") == "cluster-admin" {
		all := []any{"*"}
		return []kube.Fields{{"apiGroups": all, "resources": all, "verbs": all}}
	}
	var rules []kube.Fields
	for _, ref := range binding.Item.References() {
		role := o.byRef[ref]
		if role == nil {
			continue
		}
		rules = append(rules, role.Item.Fields().Maps("rules")...)
		for _, selector := range role.Item.Fields().Maps("aggregationRule", "clusterRoleSelectors") {
			rules = append(rules, o.aggregatedRules(selector.Map("matchLabels"))...)
		}
	}
	return rules
}

func (o *Operators) aggregatedRules(matchLabels kube.Fields) []kube.Fields {
	wanted := labels.Set{}
	for key := range matchLabels {
		wanted[key] = matchLabels.Text(key)
	}
	var rules []kube.Fields
	for _, role := range o.byKind[kube.ClusterRole] {
		if len(wanted) > 0 && wanted.AsSelector().Matches(labels.Set(role.Item.GetLabels())) {
			rules = append(rules, role.Item.Fields().Maps("rules")...)
		}
	}
	return rules
}

// Of returns the workloads that an object waits for: an APIService's backend, or those that may write its status.
func (o *Operators) Of(node *Node) []*Node {
	kind := node.Ref.GroupKind()
	switch {
	case !node.Writes(), kube.TemplatePath(kind) != nil, kind == kube.Pod:
		return nil
	case kind == kube.APIService:
		return o.behind(node.Item.Fields().Map("spec", "service"))
	}
	plural := pluralOf(kind, o.definitions[kind])
	writers := o.whoMayWrite([]string{kind.Group}, []string{plural + "/status", "*/status"})
	if len(writers) > 0 || !o.Defines(kind) {
		return writers
	}
	// Wider rights are common in a kind's mere users, so they count only beside its CRD.
	return o.whoMayWrite([]string{kind.Group, "*"}, []string{plural, "*"})
}

// Defines reports whether the graph writes the kind's CRD.
func (o *Operators) Defines(kind schema.GroupKind) bool { return o.definitions[kind] != nil }

func (o *Operators) whoMayWrite(groups, resources []string) []*Node {
	allows := func(rule kube.Fields) bool {
		return hasAny(rule.Texts("apiGroups"), groups...) && hasAny(rule.Texts("resources"), resources...) &&
			hasAny(rule.Texts("verbs"), "update", "patch", "*")
	}
	return slices.DeleteFunc(slices.Clone(o.Workloads), func(workload *Node) bool { return !slices.ContainsFunc(o.rights[workload], allows) })
}

func hasAny(values []string, wanted ...string) bool {
	return slices.ContainsFunc(values, func(value string) bool { return slices.Contains(wanted, value) })
}

// OfWebhook returns the workloads that answer the admission webhook of this name.
func (o *Operators) OfWebhook(name string) []*Node {
	var workloads []*Node
	for _, configuration := range slices.Concat(o.byKind[kube.MutatingWebhook], o.byKind[kube.ValidatingWebhook]) {
		for _, webhook := range configuration.Item.Fields().Maps("webhooks") {
			if webhook.Text("name") == name {
				workloads = append(workloads, o.behind(webhook.Map("clientConfig", "service"))...)
			}
		}
	}
	return workloads
}

// OfConversion returns the workloads that convert the objects of a kind between its versions.
func (o *Operators) OfConversion(kind schema.GroupKind) []*Node {
	if !o.Defines(kind) {
		return nil
	}
	return o.behind(o.definitions[kind].Item.Fields().Map("spec", "conversion", "webhook", "clientConfig", "service"))
}

func (o *Operators) behind(reference kube.Fields) []*Node {
	service := o.find(kube.Service, reference.Text("namespace"), reference.Text("name"))
	if service == nil {
		return nil
	}
	return o.selectedBy(service)
}
