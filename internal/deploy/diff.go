package deploy

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/graph"
	"github.com/settle/settle/internal/normalize"
	"github.com/settle/settle/internal/unified"
	"github.com/settle/settle/internal/write"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/report"
	"github.com/settle/settle/source"
)

// Diff says what Apply would change. It writes nothing.
func Diff(ctx context.Context, from source.Source, o Options) (*report.Diff, error) {
	diff := &report.Diff{}
	result, err := perform(ctx, o, func(ctx context.Context, c *call) error {
		ch, err := c.workOut(ctx, applying(from))
		if err != nil {
			return err
		}
		return ch.diff(ctx, diff)
	})
	diff.Warnings = result.Warnings
	return diff, err
}

func (ch *change) diff(ctx context.Context, diff *report.Diff) error {
	written, deleted := ch.finalNodes()
	previews, err := ch.previews(ctx, written)
	if err != nil {
		return err
	}
	ch.hideLiveSecrets()
	var faults []error
	for _, p := range previews {
		live := ch.survey.Object(p.node.Ref)
		switch {
		case p.err != nil:
			faults = append(faults, p.node.Item.Errorf("%v", p.err))
		case p.Action == report.Unchanged || p.Action == report.Skipped:
			diff.Unchanged++
		case p.Action == report.Created:
			diff.Changes = append(diff.Changes, ch.describe(p.node.Ref, p.Action, nil, p.Object, ch.noteOn(p, live)))
		default:
			diff.Changes = append(diff.Changes, ch.describe(p.node.Ref, p.Action, live, p.Object, ch.noteOn(p, live)))
		}
	}
	ch.dropAliases()
	for _, item := range ch.removal.doomed {
		deleted = append(deleted, item.Ref())
	}
	for _, ref := range deleted {
		diff.Changes = append(diff.Changes, ch.describe(ref, report.Deleted, ch.survey.Object(ref), nil, ""))
	}
	for _, kept := range ch.removal.kept {
		ch.journal.Warnf(kept.ref, "would be kept: %s", kept.reason)
	}
	for _, predecessor := range ch.predecessors {
		ch.journal.Warnf(manifest.Ref{}, "would take over the %s, and retire its record after success", predecessor.Name)
	}
	return refuse(joinSome(faults))
}

// finalNodes goes by the last thing that the graph does to each object.
func (ch *change) finalNodes() (written []*graph.Node, deleted []manifest.Ref) {
	seen := map[manifest.Ref]bool{}
	for _, node := range slices.Backward(ch.graph.Nodes) {
		live := ch.survey.Object(node.Ref)
		switch {
		case seen[node.Ref]:
		case writes(node):
			written = append(written, node)
		case node.Action == graph.Delete && node.Item.Hook != nil:
			continue // that it runs matters more than that it is cleared away
		case node.Action == graph.Delete && live != nil && ch.writer.MayDelete(live) && ch.spare(node, live) == "":
			deleted = append(deleted, node.Ref)
		}
		seen[node.Ref] = true
	}
	slices.Reverse(written)
	slices.Reverse(deleted)
	return written, deleted
}

func (ch *change) hideLiveSecrets() {
	var live []manifest.Object
	for _, ref := range slices.AppendSeq(ch.holdings(), maps.Keys(ch.wanted)) {
		if object := ch.survey.Object(ref); object != nil {
			live = append(live, manifest.Object{Unstructured: object})
		}
	}
	ch.journal.Hide(normalize.Secrets(live))
}

func (ch *change) noteOn(p preview, live *unstructured.Unstructured) string {
	switch {
	case p.unvalidated != "":
		return "not validated: " + p.unvalidated
	case p.node.Item.Hook != nil:
		return "a hook"
	case live != nil && !ch.writer.Marks(live):
		return "adopted"
	}
	return ""
}

func (ch *change) describe(ref manifest.Ref, action report.Action, before, after *unstructured.Unstructured, note string) report.Change {
	essence := func(object *unstructured.Unstructured) *unstructured.Unstructured {
		if object == nil {
			return nil
		}
		return write.Essence(object)
	}
	text := unified.Diff(ref, essence(before), essence(after), ch.journal.Mask)
	return report.Change{Object: ref, Action: action, Unified: text, Note: ch.journal.Line(note)}
}
