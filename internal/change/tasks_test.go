package change

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/record"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/plan"
	"github.com/settle/settle/report"
)

var (
	config     = object("ConfigMap/a", "data: {k: '1'}")
	changed    = object("ConfigMap/a", "data: {k: '2'}")
	other      = object("ConfigMap/b")
	createOnly = object("ConfigMap/a", annotated("settle.dev/create-only: 'true'"))
	claim      = object("PersistentVolumeClaim/data")
	homeSpace  = object("Namespace/home")
	elsewhere  = object("Namespace/far")
	farConfig  = object("ConfigMap/f", "metadata: {namespace: far}")
	widget     = object("Widget/w")
	widgets    = object("CustomResourceDefinition/widgets.example.com", "spec: {group: example.com, names: {kind: Widget, plural: widgets}}")
	web        = object("Deployment/web", "spec: {replicas: 2}")
	scaler     = object("HorizontalPodAutoscaler/web", "spec: {scaleTargetRef: {kind: Deployment, name: web}}")
)

func hook(id, events string) manifest.Object {
	return object(id, annotated("helm.sh/hook: '"+events+"'"))
}

func terminate(live *unstructured.Unstructured) {
	live.SetDeletionTimestamp(&metav1.Time{Time: time.Unix(1, 0)})
}

func relabel(live *unstructured.Unstructured, id string) {
	live.SetLabels(map[string]string{record.MemberLabel: id})
}

func TestWhatIsWrittenOrSkipped(t *testing.T) {
	check(t, []row{
		{name: "absent", want: "create ConfigMap/a", set: func(s *scene) { s.wants(config) }},
		{name: "unchanged", want: "skip ConfigMap/a", set: func(s *scene) { s.deployed(config) }},
		{name: "new manifest", want: "update ConfigMap/a", because: "manifest has changed", set: func(s *scene) { s.deployed(config).wants(changed) }},
		{name: "drift", want: "update ConfigMap/a", because: "changed in the cluster", set: func(s *scene) {
			s.deployed(config).live(config).Object["data"] = map[string]any{"k": "by hand"}
		}},
		{name: "status and others' annotations are no drift", want: "skip ConfigMap/a", set: func(s *scene) {
			s.deployed(config).live(config).SetAnnotations(map[string]string{"note": "theirs"})
			s.live(config).Object["status"] = map[string]any{"seen": true}
		}},
		{name: "reapply", want: "update ConfigMap/a", set: func(s *scene) { s.deployed(config).options.Reapply = true }},
		{name: "deleted by hand", want: "create ConfigMap/a", set: func(s *scene) { clear(s.deployed(config).cluster) }},
		{name: "unreadable, so not skipped", want: "create ConfigMap/a", set: func(s *scene) { s.deployed(config).unknown[config.Ref()] = true }},
		{name: "restored from a backup", want: "update ConfigMap/a", because: "no earlier write", set: func(s *scene) {
			s.deployed(config).live(config).SetUID("restored")
		}},
		{name: "being deleted", want: "recreate ConfigMap/a", set: func(s *scene) { terminate(s.deployed(config).live(config)) }},
		{name: "in a Namespace that is being deleted", want: "recreate Namespace/far, create ConfigMap/f", set: func(s *scene) {
			terminate(s.deployed(elsewhere, farConfig).live(elsewhere))
		}},
		{name: "of a CRD that is being deleted", want: "recreate CustomResourceDefinition/widgets.example.com, create Widget/w", set: func(s *scene) {
			terminate(s.deployed(widgets, widget).live(widgets))
		}},
		{name: "create-only, absent", want: "create ConfigMap/a", set: func(s *scene) { s.wants(createOnly) }},
		{name: "create-only, ours", want: "leave ConfigMap/a", set: func(s *scene) { s.deployed(config).wants(createOnly) }},
		{name: "create-only, a stranger's", want: "leave ConfigMap/a", set: func(s *scene) { s.exists(config).wants(createOnly) }},
		{name: "create-only, adopted", want: "label ConfigMap/a", set: func(s *scene) { s.exists(config).wants(createOnly).options.Adopt = true }},
		{name: "someone else's to write", want: "await ConfigMap/a", set: func(s *scene) {
			s.wants(object("ConfigMap/a", annotated("kapp.k14s.io/exists: ''")))
		}},
		{name: "scaled by the input's autoscaler", want: "skip Deployment/web, skip HorizontalPodAutoscaler/web", set: func(s *scene) {
			s.deployed(web, scaler).live(web).Object["spec"] = map[string]any{"replicas": int64(7)}
		}},
		{name: "stopped, so that its autoscaler is idle", want: "update Deployment/web, skip HorizontalPodAutoscaler/web", set: func(s *scene) {
			s.deployed(web, scaler).live(web).Object["spec"] = map[string]any{"replicas": int64(0)}
		}},
		{name: "stopped by an autoscaler that scales to zero", want: "skip Deployment/web, skip HorizontalPodAutoscaler/web", set: func(s *scene) {
			toZero := object("HorizontalPodAutoscaler/web", "spec: {minReplicas: 0, scaleTargetRef: {kind: Deployment, name: web}}")
			s.deployed(web, toZero).live(web).Object["spec"] = map[string]any{"replicas": int64(0)}
		}},
		{name: "an ignored field is no drift", want: "skip Deployment/web", set: func(s *scene) {
			ignoring := object("Deployment/web", "spec: {replicas: 2}", annotated("settle.dev/ignore: /spec/replicas"))
			s.deployed(ignoring).live(ignoring).Object["spec"] = map[string]any{"replicas": int64(7)}
		}},
		{name: "the default account, as OpenShift leaves it", want: "update ServiceAccount/default", set: func(s *scene) {
			account := object("ServiceAccount/default")
			s.exists(account).wants(account).live(account).SetManagedFields([]metav1.ManagedFieldsEntry{
				{Manager: "openshift-controller-manager"},
				{Manager: "openshift.io/image-registry-pull-secrets_service-account-controller"},
			})
		}},
		{name: "the default account, as a person left it", want: "refuse ServiceAccount/default", refused: true, set: func(s *scene) {
			account := object("ServiceAccount/default")
			s.exists(account).wants(account).live(account).SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: "kubectl-edit"}})
		}},
		{name: "scaled by hand", want: "update Deployment/web", set: func(s *scene) {
			s.deployed(web).live(web).Object["spec"] = map[string]any{"replicas": int64(7)}
		}},
	})
}

func TestHooksAndPlans(t *testing.T) {
	migrate := hook("Job/migrate", "pre-install,pre-upgrade")
	job := object("Job/load")
	writeThenDelete := func(o manifest.Object) *plan.Plan {
		return planOf(plan.Task{Apply: []manifest.Object{o}}, plan.Task{Delete: []manifest.Object{o}})
	}
	check(t, []row{
		{name: "a hook runs again with a new input", want: "replace Job/migrate, update ConfigMap/a", set: func(s *scene) {
			s.deployed(config, migrate).wants(changed, migrate)
		}},
		{name: "no hook runs with the same input", want: "skip ConfigMap/a", set: func(s *scene) { s.deployed(config, migrate) }},
		{name: "an install hook does not run on upgrade", want: "update ConfigMap/a", set: func(s *scene) {
			s.deployed(config).wants(changed, hook("Job/setup", "pre-install"))
		}},
		{name: "a rollback runs its own hooks", want: "create Job/undo, update ConfigMap/a", set: func(s *scene) {
			s.deployed(config).wants(changed, migrate, hook("Job/undo", "pre-rollback")).operation = report.Rollback
		}},
		{name: "a plan's failed Job", want: "replace Job/load", because: "has failed", set: func(s *scene) {
			s.input.Plan = planOf(plan.Task{Apply: []manifest.Object{job}})
			s.deployed().live(job).Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": "Failed", "status": "True"}}}
		}},
		{name: "a plan's failed Job whose pods have yet to stop", want: "replace Job/load", because: "has failed", set: func(s *scene) {
			s.input.Plan = planOf(plan.Task{Apply: []manifest.Object{job}})
			s.deployed().live(job).Object["status"] = map[string]any{"conditions": []any{map[string]any{"type": "FailureTarget", "status": "True"}}}
		}},
		{name: "an object that two steps write", want: "update ConfigMap/a, update ConfigMap/a", because: "earlier steps", set: func(s *scene) {
			s.deployed(config).wants().input.Plan = planOf(plan.Task{Apply: []manifest.Object{changed}}, plan.Task{Apply: []manifest.Object{config}})
		}},
		{name: "a plan deletes a claim that it names", want: "delete PersistentVolumeClaim/data", set: func(s *scene) {
			s.deployed(claim).wants().input.Plan = planOf(plan.Task{Delete: []manifest.Object{claim}})
		}},
		{name: "a plan deletes no stranger's object", want: "keep ConfigMap/a", set: func(s *scene) {
			s.exists(config).input.Plan = planOf(plan.Task{Delete: []manifest.Object{config}})
		}},
		{name: "a plan deletes what it has made", want: "create ConfigMap/a, delete ConfigMap/a", set: func(s *scene) {
			s.input.Plan = writeThenDelete(config)
		}},
		{name: "a plan deletes what it has adopted", want: "update ConfigMap/a, delete ConfigMap/a", set: func(s *scene) {
			s.exists(config).input.Plan = writeThenDelete(config)
			s.options.Adopt = true
		}},
		{name: "a plan deletes no stranger's object that it left alone", want: "create ConfigMap/a, keep ConfigMap/a", set: func(s *scene) {
			s.exists(config).input.Plan = writeThenDelete(createOnly)
		}},
		{name: "a plan deletes nothing marked by hand", want: "update ConfigMap/a, keep ConfigMap/a", because: "it is marked", set: func(s *scene) {
			s.deployed(config).wants().input.Plan = writeThenDelete(config)
			s.live(config).SetAnnotations(marked.GetAnnotations())
		}},
		{name: "a plan's deletion of a cluster-scoped object that the app never had", want: "delete Namespace/far, forget ConfigMap/a", set: func(s *scene) {
			s.deployed(elsewhere).wants().input.Plan = planOf(plan.Task{Delete: []manifest.Object{elsewhere, widgets, config}})
			s.input.Plan = WithoutIdleDeletions(s.input, s.record.Members)
		}},
		{name: "a plan deletes what is gone", want: "forget ConfigMap/a", set: func(s *scene) {
			s.input.Plan = planOf(plan.Task{Delete: []manifest.Object{config}})
		}},
	})
}

func TestOnlyFailureHooksWriteAfterAFailure(t *testing.T) {
	for phase, want := range map[string]bool{"PreSync": false, "SyncFail": true} {
		notify := object("Job/notify", annotated("argocd.argoproj.io/hook: "+phase))
		failed := must(newScene().wants(config, notify).intent())
		if got := must(ToRunFailureHooks(failed)).HasWrites(); got != want {
			t.Errorf("with a %s hook: got %t", phase, got)
		}
	}
}

func TestWhoseObjectsAreWritten(t *testing.T) {
	account := object("ServiceAccount/default")
	check(t, []row{
		{name: "a stranger's", want: "refuse ConfigMap/a", refused: true, because: `belongs to someone; to take it over: set ApplyOptions.Adopt, with App "shop"`,
			set: func(s *scene) { s.exists(config).wants(config) }},
		{name: "another app's", want: "refuse ConfigMap/a", refused: true, set: func(s *scene) { relabel(s.deployed(config).live(config), "theirs") }},
		{name: "adopted from a stranger", want: "update ConfigMap/a", set: func(s *scene) { s.exists(config).wants(config).options.Adopt = true }},
		{name: "adopted from another app", want: "update ConfigMap/a", because: "taking it from someone", set: func(s *scene) {
			relabel(s.exists(config).wants(config).live(config), "theirs")
			s.options.Adopt = true
		}},
		{name: "adopted from a tool whose record stays", want: "update ConfigMap/a", because: "may still delete it", set: func(s *scene) {
			s.helmHas(config).wants(config).predecessors = nil
		}},
		{name: "inherited by a takeover that has begun", want: "update ConfigMap/a", set: func(s *scene) {
			s.helmHas(config).wants(config).options.Adopt = false
		}},
		{name: "ours, with the label removed", want: "update ConfigMap/a", set: func(s *scene) { s.deployed(config).live(config).SetLabels(nil) }},
		{name: "released by this app", want: "update ConfigMap/a", set: func(s *scene) {
			s.exists(object("ConfigMap/a", annotated("settle.dev/kept-from: home/shop"))).wants(config)
		}},
		{name: "the default ServiceAccount", want: "update ServiceAccount/default", set: func(s *scene) { s.exists(account).wants(account) }},
		{name: "without an app, a stranger's", want: "update ConfigMap/a", set: func(s *scene) { s.exists(config).wants(config).app.Name = "" }},
		{name: "without an app, an app's", want: "refuse ConfigMap/a", refused: true, because: "that app's name", set: func(s *scene) {
			s.deployed(config).app.Name = ""
			s.record = record.Record{}
		}},
	})
}

func TestOtherRefusals(t *testing.T) {
	check(t, []row{
		{name: "an empty input", refused: true, because: "AllowEmpty", set: func(s *scene) { s.options.AllowEmpty = false }},
		{name: "a missing namespace", want: "create ConfigMap/f", refused: true, because: "kubectl create namespace far", set: func(s *scene) {
			s.wants(farConfig).namespaces["far"] = Absent
		}},
		{name: "a namespace that cannot be read", want: "create ConfigMap/f", set: func(s *scene) { s.wants(farConfig).namespaces["far"] = Unknown }},
		{name: "a namespace in the input", want: "create Namespace/far, create ConfigMap/f", set: func(s *scene) {
			s.wants(elsewhere, farConfig).namespaces["far"] = Absent
		}},
		{name: "a missing home", refused: true, because: "CreateNamespace", set: func(s *scene) { s.namespaces["home"] = Absent }},
		{name: "a home that is to be made", set: func(s *scene) {
			s.namespaces["home"] = Absent
			s.options.CreateNamespace = true
		}},
		{name: "too much to prune", want: "delete ConfigMap/a, delete ConfigMap/b", refused: true, because: "would delete 2 objects", set: func(s *scene) {
			s.deployed(config, other).wants().options.MaxPrune = new(1)
		}},
		{name: "what is kept is within the limit", want: "delete ConfigMap/a, keep PersistentVolumeClaim/data", set: func(s *scene) {
			s.deployed(config, claim).wants().options.MaxPrune = new(1)
		}},
		{name: "a plan's deletions count", want: "delete ConfigMap/a", refused: true, because: "MaxPrune allows 0", set: func(s *scene) {
			s.deployed(config).wants().input.Plan = planOf(plan.Task{Delete: []manifest.Object{config}})
			s.options.MaxPrune = new(0)
		}},
	})
}
