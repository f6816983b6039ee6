package auto_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/settle/settle/internal/download/downloadtest"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/auto"
	"github.com/settle/settle/source/helm"
)

func TestAnOutageShowsThroughEveryFormat(t *testing.T) {
	downloadtest.NewHome(t)
	stopped := httptest.NewServer(http.NotFoundHandler())
	stopped.Close()
	remote := files{"kustomization.yaml": "resources: ['" + stopped.URL + "/a.yaml']"}
	t.Chdir(files{"remote.tgz": string(remote.Pack(t))}.With("remote", remote).With("chart", chart).Write(t))
	for arg, o := range map[string]helm.Options{
		stopped.URL + "/a.yaml": {},
		"oci://" + stopped.Listener.Addr().String() + "/demo:1.0.0": {},
		"demo":       {Repo: stopped.URL},
		"chart":      {Values: []string{stopped.URL + "/values.yaml"}},
		"remote":     {},
		"remote.tgz": {},
	} {
		if _, err := sources(arg, auto.Options{Helm: o}).Render(t.Context(), source.Target{}); !errors.Is(err, source.ErrUnavailable) {
			t.Errorf("%s: got %v", arg, err)
		}
	}
}

func TestAnArchiveAddsNothingToAnOutagesMessage(t *testing.T) {
	downloadtest.NewHome(t)
	stopped := httptest.NewServer(http.NotFoundHandler())
	stopped.Close()
	charts := files{"kustomization.yaml": "helmCharts: [{name: demo, repo: '" + stopped.URL + "'}]"}
	t.Chdir(files{"charts.tgz": string(charts.Pack(t))}.With("folder", charts).Write(t))
	_, want := sources("folder", auto.Options{}).Render(t.Context(), source.Target{})
	_, got := sources("charts.tgz", auto.Options{}).Render(t.Context(), source.Target{})
	if !errors.Is(got, source.ErrUnavailable) || want == nil || strings.Replace(got.Error(), "charts.tgz", "folder", 1) != want.Error() {
		t.Errorf("the archive gives %v, and the folder %v", got, want)
	}
}
