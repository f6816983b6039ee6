package sandbox_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/internal/testcluster"
)

func TestMain(m *testing.M) { testcluster.Main(m) }

func TestPodBehaviours(t *testing.T) {
	t.Parallel()
	const (
		creating     = "Pending app:ContainerCreating"
		initializing = "Pending init:PodInitializing app:PodInitializing"
		ready        = "Running Ready app:running"
		withInit     = ", initContainers: [{name: init, image: busybox}]"
	)
	tests := []struct {
		name, annotations, image, spec string
		want                           []string
	}{
		{name: "default", image: "nginx:1.29", want: []string{creating, ready}},
		{name: "word in a real image", image: "crash:5000/missing:crash-1", want: []string{creating, ready}},
		{name: "slow", image: "app:slow", want: []string{creating, ready}},
		{name: "annotation beats tag", annotations: "sandbox.settle.dev/pod: ready", image: "app:crash", want: []string{creating, ready}},
		{name: "crash", annotations: "sandbox.settle.dev/pod: crash", image: "app", want: []string{
			creating, "Running app:Error(3)", "Running app:CrashLoopBackOff,last=3",
			"Running app:Error(3),restarts=1,last=3", "Running app:CrashLoopBackOff,restarts=1,last=3",
			"Running app:Error(3),restarts=2,last=3",
		}},
		{name: "init-crash", image: "app:init-crash", spec: withInit, want: []string{
			initializing, "Pending init:Error(3) app:PodInitializing", "Pending init:CrashLoopBackOff,last=3 app:PodInitializing",
			"Pending init:Error(3),restarts=1,last=3 app:PodInitializing",
		}},
		{name: "flaky", image: "app:flaky", want: []string{
			creating, "Running app:Error(3)", "Running app:CrashLoopBackOff,last=3", "Running Ready app:running,restarts=1,last=3",
		}},
		{name: "dies", image: "app:dies", want: []string{
			creating, ready, "Running app:Error(3)", "Running app:CrashLoopBackOff,last=3", "Running Ready app:running,restarts=1,last=3",
		}},
		{name: "oom", image: "app:oom", want: []string{creating, "Running app:OOMKilled(137)", "Running app:CrashLoopBackOff,last=137"}},
		{name: "missing", image: "app:missing", want: []string{creating, "Pending app:ErrImagePull", "Pending app:ImagePullBackOff"}},
		{name: "unready", image: "app:unready", want: []string{creating, "Running app:running"}},
		{name: "complete", image: "app", spec: ", restartPolicy: OnFailure", want: []string{creating, ready, "Succeeded app:Completed(0)"}},
		{name: "fail", image: "app:fail", spec: ", restartPolicy: Never", want: []string{creating, ready, "Failed app:Error(3)"}},
		{name: "init container", image: "app", spec: withInit, want: []string{initializing, "Running Ready init:Completed(0) app:running"}},
		{name: "sidecar", image: "app", spec: ", restartPolicy: Never, initContainers: [{name: init, image: envoy, restartPolicy: Always}]",
			want: []string{initializing, "Running Ready init:running app:running", "Succeeded init:Completed(0) app:Completed(0)"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			c := testcluster.New(t)
			pod := c.Create(podYAML("p", tt.annotations, tt.image, tt.spec))
			if got := history(t, c, pod.GetResourceVersion(), len(tt.want)); !slices.Equal(got, tt.want) {
				t.Errorf("the pod went through\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(tt.want, "\n"))
			}
		})
	}
}

func TestPodsThatAreHeldBack(t *testing.T) {
	t.Parallel()
	c := testcluster.New(t)
	const never = ", restartPolicy: Never"
	c.Create(podYAML("pipe", `kudo.dev/pipepod: "true"`, "app", never))
	c.Create(podYAML("run", "sandbox.settle.dev/pod: run", "app", never))
	c.Create(podYAML("manual", "sandbox.settle.dev/pod: manual", "app", ""))
	c.Create(podYAML("delayed", "sandbox.settle.dev/delay: 1h", "app:slow", ""))
	// By the time that this one has ended, the others would have moved on.
	c.Create(podYAML("clock", "sandbox.settle.dev/delay: 4s", "app", never))
	c.Eventually(func() bool { return getPod(t, c, "clock").Status.Phase == corev1.PodSucceeded })

	for name, want := range map[string]string{
		"pipe": "Running Ready app:running", "run": "Running Ready app:running", "manual": "Pending", "delayed": "Pending app:ContainerCreating",
	} {
		if got := describe(getPod(t, c, name)); got != want {
			t.Errorf("pod %s is %q, want %q", name, got, want)
		}
	}
}

func TestCrashingPodHasLogsAndEvents(t *testing.T) {
	t.Parallel()
	c := testcluster.New(t)
	c.Create(podYAML("p", "", "app:crash", ""))
	c.Eventually(func() bool {
		log, _ := c.Client.CoreV1().Pods(c.Namespace).GetLogs("p", &corev1.PodLogOptions{Previous: true, TailLines: new(int64(1))}).DoRaw(t.Context())
		return string(log) == "cannot open database: connection refused\n"
	})
	c.Eventually(func() bool {
		events, err := c.Client.CoreV1().Events(c.Namespace).List(t.Context(), metav1.ListOptions{FieldSelector: "type=Warning,reason=BackOff"})
		return err == nil && len(events.Items) > 0
	})
}

func TestDeletedPodGoes(t *testing.T) {
	t.Parallel()
	c := testcluster.New(t)
	c.Create(podYAML("p", "", "app", ""))
	c.Eventually(func() bool { return getPod(t, c, "p").Status.PodIP != "" })
	c.Delete("Pod/p")
	c.Eventually(func() bool { return c.Get("Pod/p") == nil })
}

func podYAML(name, annotations, image, spec string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, annotations: {%s}}, spec: {containers: [{name: app, image: %q}]%s}}`,
		name, annotations, image, spec)
}

func getPod(t *testing.T, c *testcluster.Cluster, name string) *corev1.Pod {
	t.Helper()
	pod, err := c.Client.CoreV1().Pods(c.Namespace).Get(t.Context(), name, metav1.GetOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return pod
}

// history returns the first n states that a node gives the namespace's pod.
func history(t *testing.T, c *testcluster.Cluster, since string, n int) []string {
	t.Helper()
	watch, err := c.Client.CoreV1().Pods(c.Namespace).Watch(t.Context(), metav1.ListOptions{ResourceVersion: since, TimeoutSeconds: new(int64(60))})
	if err != nil {
		t.Fatal(err)
	}
	defer watch.Stop()
	var states []string
	for event := range watch.ResultChan() {
		if pod, ok := event.Object.(*corev1.Pod); ok && len(pod.Status.ContainerStatuses) > 0 {
			if states = slices.Compact(append(states, describe(pod))); len(states) == n {
				break
			}
		}
	}
	return states
}

func describe(pod *corev1.Pod) string {
	text := string(pod.Status.Phase)
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue {
			text += " Ready"
		}
	}
	for _, s := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		text += " " + s.Name + ":"
		if s.State.Running != nil {
			text += "running"
		}
		if s.State.Waiting != nil {
			text += s.State.Waiting.Reason
		}
		if s.State.Terminated != nil {
			text += fmt.Sprintf("%s(%d)", s.State.Terminated.Reason, s.State.Terminated.ExitCode)
		}
		if s.RestartCount > 0 {
			text += fmt.Sprint(",restarts=", s.RestartCount)
		}
		if last := s.LastTerminationState.Terminated; last != nil {
			text += fmt.Sprint(",last=", last.ExitCode)
		}
	}
	return text
}
