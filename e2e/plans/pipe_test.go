package plans_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/internal/testcluster"
	"github.com/settle/settle/report"
)

// piping is a package that keeps these files, and then writes the name of the result "a" to the ConfigMap "user".
func piping(pipe string) files {
	return files{
		"operator.yaml": `{name: piper, operatorVersion: 1.0.0, plans: {deploy: ` + serial("make", "use") + `}, tasks: [
  {name: make, kind: Pipe, spec: {pod: pod.yaml, pipe: [` + pipe + `]}}, {name: use, kind: Apply, spec: {resources: [user.yaml]}}]}`,
		"templates/pod.yaml": `{apiVersion: v1, kind: Pod, spec: {volumes: [{name: out, emptyDir: {}}],
  initContainers: [{name: make, image: maker, volumeMounts: [{name: out, mountPath: /out}]}]}}`,
		"templates/user.yaml": scenario.ConfigMap("user", "{{ .Pipes.a }}"),
	}
}

// result is followed by a pipe's key.
const result = "app.deploy.main.make.make."

func TestPipe(t *testing.T) {
	t.Parallel()
	const binary = "\x00\xff\r\nkey"
	contents := map[string]string{
		"/out/key": binary, "/out/env": "# made by a test\r\nUSER=admin\r\n\r\nURL=db?a=b\r\n",
		"/out/large": strings.Repeat("x", 1<<20+1), "/out/prose": "USER=admin\nhunter2\n", "/out/latin1": "NAME=caf\xe9\n",
	}
	c := testcluster.NewPrivate(t)
	c.ServeExec(func(e testcluster.Exec) int {
		path := e.Command[len(e.Command)-1]
		content, found := contents[path]
		if !found || e.Container != "waiter" {
			_, _ = fmt.Fprintf(e.Stderr, "cat: can't open '%s': No such file or directory\n", path)
			return 1
		}
		_, _ = io.WriteString(e.Stdout, content)
		return 0
	})
	s := scenario.On(t, c)

	for pipe, complaint := range map[string]string{
		"file: /out/absent": "No such file", "file: /out/large": "larger than", "envFile: /out/prose": "line 2", "envFile: /out/latin1": "UTF-8",
	} {
		run := s.StartFrom(piping("{"+pipe+", kind: ConfigMap, key: a}").given()).Fails(report.CauseTaskFailed, complaint).Message
		if strings.Contains(run, "hunter2") {
			t.Errorf("the file's content was shown: %s", run)
		}
		wantAbsent(t, s, "ConfigMap/user", "ConfigMap/"+result+"a")
	}

	// Each try at an exec offers two protocols.
	proxy := s.Proxy()
	isExec := func(r testcluster.Request) bool { return strings.HasSuffix(r.Path, "/exec") }
	proxy.Intercept(testcluster.FirstN(4, isExec, testcluster.Status(http.StatusServiceUnavailable)))
	ran(t, s.As(proxy.Config).StartFrom(piping("{file: /out/env, kind: ConfigMap, key: a}").given()), "deploy")
	s.DeleteApp().Settles()

	ran(t, s.StartFrom(piping(`{file: /out/key, kind: Secret, key: a}, {file: /out/key, kind: ConfigMap, key: b},
  {envFile: /out/env, kind: Secret, key: c}, {envFile: /out/env, kind: ConfigMap, key: d}`).given()), "deploy")
	encoded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for _, want := range []struct{ ref, field, key, value string }{
		{"Secret/" + result + "a", "data", "key", encoded(binary)},
		{"ConfigMap/" + result + "b", "binaryData", "key", encoded(binary)},
		{"Secret/" + result + "c", "data", "USER", encoded("admin")},
		{"ConfigMap/" + result + "d", "data", "URL", "db?a=b"},
	} {
		if got := field(t, s, want.ref, want.field, want.key); got != want.value {
			t.Errorf("%s has %s = %q, want %q", want.ref, want.key, got, want.value)
		}
	}
	wantValue(t, s, "user", result+"a")
	if pods := s.List("Pod"); len(pods) > 0 {
		t.Errorf("pod %s was left", pods[0].GetName())
	}
	s.DeleteApp().Settles()
	wantAbsent(t, s, "Secret/"+result+"a", "ConfigMap/"+result+"d")
}

func TestPipeInTheSandboxFindsEmptyFiles(t *testing.T) {
	s := scenario.New(t)
	ran(t, s.StartFrom(piping("{file: /out/key, kind: Secret, key: a}").given()), "deploy")
	if data := fmt.Sprint(s.Get("Secret/" + result + "a").Object["data"]); data != "map[key:]" {
		t.Errorf("the Secret holds %s", data)
	}
}
