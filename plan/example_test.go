package plan_test

import (
	"context"
	"flag"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/testcluster"
	"github.com/settle/settle/manifest"
	"github.com/settle/settle/plan"
	"github.com/settle/settle/source"
)

func TestMain(m *testing.M) {
	if flag.Parse(); testing.Short() {
		_ = flag.Set("test.skip", "^Example") // it needs a cluster, and cannot skip itself
	}
	testcluster.Main(m)
}

// The Job is deleted once it has succeeded, so that the next release runs it again.
func Example() {
	config, err := testcluster.SharedConfig() // a program has its own, from clientcmd or rest.InClusterConfig
	if err != nil {
		log.Fatal(err)
	}
	client, err := settle.New(config)
	if err != nil {
		log.Fatal(err)
	}
	migration, err := manifest.Parse("migrate.yaml", []byte(`
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: migrate, image: "example/migrate:2"}]}}}`))
	if err != nil {
		log.Fatal(err)
	}

	release := plan.Plan{Name: "release", Phases: []plan.Phase{{
		Name: "database",
		Steps: []plan.Step{
			{Name: "migrate", Tasks: []plan.Task{{Name: "job", Apply: migration}}},
			{Name: "tidy", Tasks: []plan.Task{{Name: "job", Delete: migration}}},
		},
	}}}
	result, err := client.ApplyFrom(context.Background(), source.Plan(release), settle.ApplyOptions{App: "shop", Namespace: "plans", CreateNamespace: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range result.Steps {
		fmt.Println(strings.Join(step.Path, "/"), step.Status)
	}
	// Output:
	// release COMPLETE
	// release/database COMPLETE
	// release/database/migrate COMPLETE
	// release/database/tidy COMPLETE
}
