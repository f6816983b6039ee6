package deploy

import (
	"cmp"
	"context"
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/change"
	"github.com/settle/settle/internal/cluster"
	"github.com/settle/settle/internal/engine"
	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/journal"
	"github.com/settle/settle/internal/kube"
	"github.com/settle/settle/internal/normalize"
	"github.com/settle/settle/internal/worker"
	"github.com/settle/settle/internal/write"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
)

// preview is what the server would make of one node.
type preview struct {
	node *graph.Node
	// live is the object that the outcome is compared with. It is nil if there is none.
	live *unstructured.Unstructured
	write.Outcome
	// unvalidated says why the server could not be asked, in which case the outcome is a prediction.
	unvalidated string
	// taken has the fields that each other manager would lose.
	taken map[string][]string
	err   error
}

const mergedLocally = "merged locally, as its dry run is forbidden"

// maxPreviews bounds the dry runs of an object that someone else keeps changing.
const maxPreviews = 3

// previewer dry-runs the writes of a proposal.
type previewer struct {
	*proposal
	journal *journal.Journal
	writer  *write.Writer
	idle    map[*graph.Node]report.Action
	schemas *customSchemas
	// mayOnlyRead is for a diff, which does without the dry runs that the user may not make.
	mayOnlyRead bool
	// redefines has, for each CRD that the run may write, a way to ask whether it differs from the cluster's.
	redefines map[string]func() bool
	// expected are the CRDs that other apps write first.
	expected []manifest.Object
}

func (c *call) newPreviewer(p *proposal) *previewer {
	return &previewer{
		proposal:  p,
		journal:   c.journal,
		writer:    c.newWriter(p, p.record.Members),
		idle:      p.idleNodes(),
		schemas:   newCustomSchemas(c.session, p.observer.kinds),
		redefines: map[string]func() bool{},
		expected:  c.expected.CRDs,
	}
}

// previewAll returns a preview for each node, in their order.
func (p *previewer) previewAll(ctx context.Context, nodes []*graph.Node) ([]preview, error) {
	for _, node := range p.Graph.Nodes {
		if node.Ref.GroupKind() == kube.CRD && p.idle[node] == "" && p.redefines[node.Ref.Name] == nil {
			p.redefines[node.Ref.Name] = sync.OnceValue(func() bool {
				return node.Action == graph.Apply && p.preview(ctx, node, p.live(node.Ref)).Action != report.Unchanged
			})
		}
	}
	for _, crd := range p.expected {
		if kube.KindOf(crd.Unstructured) == kube.CRD && p.redefines[crd.GetName()] == nil {
			p.redefines[crd.GetName()] = sync.OnceValue(func() bool { return p.differsFromCluster(ctx, crd) })
		}
	}
	all := make([]preview, len(nodes))
	var toAsk []int
	for i, node := range nodes {
		all[i] = preview{node: node, live: p.live(node.Ref), Outcome: write.Outcome{Action: p.idle[node]}}
		if p.idle[node] == "" {
			toAsk = append(toAsk, i)
		}
	}
	err := worker.Each(ctx, cluster.MaxInFlight, toAsk, func(ctx context.Context, i int) error {
		all[i] = p.previewLatest(ctx, nodes[i])
		return nil
	})
	return all, cmp.Or(err, context.Cause(ctx))
}

// previewLatest tries again if someone else has changed the object since it was read. The dry run's answer
// then has their change too, which a diff would show as the run's own.
func (p *previewer) previewLatest(ctx context.Context, node *graph.Node) preview {
	found := p.preview(ctx, node, p.live(node.Ref))
	for tried := 1; tried < maxPreviews && found.isOfLaterVersion(); tried++ {
		live, err := p.writer.Session.Get(ctx, p.address(node.Kind(), node.Ref))
		// Most often a controller has only written the status.
		if err != nil || reflect.DeepEqual(write.Content(live), write.Content(found.live)) {
			break
		}
		if live != nil {
			p.journal.Hide(normalize.Secrets([]manifest.Object{{Unstructured: live}}))
		}
		found = p.preview(ctx, node, live)
	}
	return found
}

// isOfLaterVersion goes by the resourceVersion, which the dry run of an update leaves as it finds it.
func (v preview) isOfLaterVersion() bool {
	if v.err != nil || v.Action != report.Configured || v.unvalidated != "" {
		return false
	}
	return v.live == nil || v.Object.GetResourceVersion() != v.live.GetResourceVersion()
}

func (p *previewer) preview(ctx context.Context, node *graph.Node, live *unstructured.Unstructured) preview {
	job := p.job(node)
	job.Live = live
	job.DryRun = true
	taken := map[string][]string{}
	job.OnTake = func(manager string, fields []string) { taken[manager] = append(taken[manager], fields...) }
	unvalidated := func(reason string) preview {
		var schema kube.Fields
		if job.Live != nil {
			schema = p.schemas.of(ctx, job.At.Resource)
		}
		outcome, err := p.writer.Predict(ctx, job, schema)
		return preview{node: node, live: live, Outcome: outcome, unvalidated: reason, taken: taken, err: err}
	}
	if node.Action == graph.Pipe {
		outcome := write.Outcome{Action: report.Created, Object: node.Item.Unstructured}
		if job.Live != nil {
			outcome = write.Outcome{Action: report.Configured, Object: job.Live}
		}
		return preview{node: node, live: live, Outcome: outcome, unvalidated: "its data will come from a pod"}
	}
	if p.observer.kinds.expected.Has(node.Kind()) {
		return unvalidated("its API does not serve its kind yet, so it may also exist already")
	}
	mutated, err := engine.Mutate(ctx, p.writer.Session, p.journal, p.observer.kinds, job.Item)
	if err != nil {
		predicted := unvalidated("it takes a value that is not there yet")
		if predicted.Action == report.Unchanged {
			predicted.Action = report.Configured
		}
		return predicted
	}
	job.Item = mutated
	outcome, err := p.writer.Apply(ctx, job)
	crdChanges := p.redefines[job.At.Name()]
	// A CRD that claims to define CRDs would otherwise wait for its own preview.
	isRedefinable := crdChanges != nil && node.Ref.GroupKind() != kube.CRD
	switch {
	case p.mayOnlyRead && cluster.IsDenied(err):
		return unvalidated(mergedLocally)
	case cluster.IsNamespaceMissing(err):
		return unvalidated("its namespace does not exist yet")
	case cluster.IsNamespaceTerminating(err) && p.intent.Wants(change.NamespaceRef(node.Ref.Namespace)):
		return unvalidated("its namespace is made anew first")
	case err != nil && isRedefinable && !cluster.IsDenied(err) && (job.Live == nil && cluster.IsKindMissing(err) || crdChanges()):
		return unvalidated("its CRD is applied first")
	case write.LacksPrerequisite(err):
		return unvalidated(err.Error())
	}
	return preview{node: node, live: live, Outcome: outcome, taken: taken, err: err}
}
