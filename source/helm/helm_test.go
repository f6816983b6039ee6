package helm_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle/settle/internal/download/downloadtest"
	"github.com/settle/settle/source"
	"github.com/settle/settle/source/helm"
)

func TestLocations(t *testing.T) {
	chart := chartOf(files{"templates/a.yaml": configMap("a")})
	packed := files{}.With("demo", chart).Pack(t)
	home := downloadtest.NewHome(t)
	repo := downloadtest.Repository(t, map[string][]byte{"1.0.0": packed})
	registry := downloadtest.Registry(t, map[string]downloadtest.Artifact{"1.0.0": downloadtest.Chart(packed)})
	home.AddRepository(repo)
	home.Login(home.HelmRegistryFile, registry.Host())
	t.Chdir(files{"demo.tgz": string(packed)}.With("folder", chart).Write(t))
	direct, oci := repo.URL+"/charts/files/demo-1.0.0.tgz", "oci://"+registry.Host()+"/team/demo"

	for _, c := range []struct {
		location, origin string
		options          helm.Options
	}{
		{location: "folder", origin: "folder"},
		{location: "folder/Chart.yaml", origin: "folder"},
		{location: "demo.tgz", origin: "demo.tgz"},
		{location: "demo", origin: "demo", options: helm.Options{Repo: repo.URL + "/charts", Version: "1.x"}},
		{location: "ours/demo", origin: "ours/demo"},
		{location: strings.Replace(direct, "//", "//deployer:"+downloadtest.Password+"@", 1) + "?token=" + secret, origin: direct},
		{location: oci, origin: oci, options: helm.Options{CAFile: registry.CAFile}},
	} {
		requests := func() int64 { return repo.Requests.Load() + registry.Requests.Load() }
		before := requests()
		s := helm.New(c.location, c.options)
		same(t, requests(), before)
		same(t, filepath.ToSlash(render(t, s, source.Target{}).Objects[0].Origin.File), c.origin+"/templates/a.yaml")
		before = requests()
		same(t, names(render(t, s, source.Target{})), []string{"a"})
		same(t, requests(), before)
	}

	refused(t, helm.New("folder", helm.Options{Version: "2.0.0"}), "--version")
	refused(t, helm.New(direct, helm.Options{Repo: repo.URL}), "--repo goes with a chart's name")
	refused(t, helm.New("theirs/demo", helm.Options{}), "theirs/demo: ")
	refused(t, helm.New("folder/templates/a.yaml", helm.Options{}), "not a .tgz")
}
