package projects_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/project"
	"github.com/settle/settle/report"
)

func TestProjectCutOffAtEveryWrite(t *testing.T) {
	// From old to next, an app changes, one comes, one leaves, an object moves and one is pruned. No apps stand for a delete.
	versions := func(p *platform) map[string][]project.App {
		return map[string][]project.App{
			"old":  {p.app("a", configMap("a", "1"), configMap("pruned", "1"), configMap("x", "1")), p.app("left:a", configMap("left", "1"))},
			"next": {p.app("a", configMap("a", "2")), p.app("new:a", configMap("x", "2"))},
		}
	}
	holds := map[string]string{"old": "a=1 left=1 pruned=1 x=1", "next": "a=2 x=2"}
	for _, c := range []struct{ before, cut, after string }{
		{"none", "next", "none"},
		{"old", "next", "next"},
		{"old", "next", "old"},
		{"old", "none", "none"},
	} {
		t.Run(fmt.Sprintf("%s to %s, then %s", c.before, c.cut, c.after), func(t *testing.T) {
			p := newPlatform(t).with(pruningApps)
			run := func(ctx context.Context, version string, options project.ApplyOptions) (*project.Result, error) {
				// A delete is told of no app, so that it finds only what the record lists.
				if version == "none" {
					return shop().Delete(ctx, project.DeleteOptions{Options: options.Options})
				}
				return shop(versions(p)[version]...).Apply(ctx, options)
			}
			reach := func(version string) {
				t.Helper()
				if _, err := run(t.Context(), version, p.options); err != nil {
					t.Fatal(err)
				}
				p.holds(holds[version])
			}
			proxy := p.Proxy()
			begin := func(s *scenario.Scenario) *scenario.Run {
				options := p.options
				options.Connect = func(context.Context, string) (*settle.Client, string, error) { return s.Settle, "here", nil }
				return s.Go(func(ctx context.Context, _ func(settle.Event)) (*settle.Result, error) {
					result, err := run(ctx, c.cut, options)
					return &report.Result{Outcome: result.Outcome}, err
				})
			}
			for write := 1; ; write++ {
				t.Log("write", write)
				reach(c.before)
				moving := p.Get("ConfigMap/x")
				// The server carries out the fatal write. One that it does not leaves what a cut at the write before does.
				if !p.CutOff(proxy, write, true, begin) {
					if write < 10 {
						t.Fatalf("the run had only %d writes", write-1)
					}
					return
				}
				for _, lease := range p.List("Lease") {
					p.Delete("Lease/" + lease.GetName()) // rather than wait for it to expire
				}
				reach(c.after)
				if c.after != "none" && p.Get("ConfigMap/x").GetUID() != moving.GetUID() {
					t.Fatal("the object that moves was made anew")
				}
				reach("none")
				p.isClean()
			}
		})
	}
}

func TestProjectInterruptedAtEveryWriteFreesItsLocksAndRecordsItsEnd(t *testing.T) {
	p := newPlatform(t)
	proxy := p.Proxy()
	for write := 1; ; write++ {
		run := p.Interrupt(proxy, write, func(s *scenario.Scenario) *scenario.Run {
			options := p.options
			options.Connect = func(context.Context, string) (*settle.Client, string, error) { return s.Settle, "here", nil }
			return s.Go(func(ctx context.Context, _ func(settle.Event)) (*settle.Result, error) {
				result, err := shop(p.app("a", configMap("a", fmt.Sprint(write)))).Apply(ctx, options)
				return &report.Result{Outcome: result.Outcome}, err
			})
		})
		if run == nil {
			if write < 8 {
				t.Fatalf("the run had only %d writes", write-1)
			}
			return
		}
		for _, lease := range p.List("Lease") {
			t.Errorf("write %d: the lock %s was left", write, lease.GetName())
			p.Delete("Lease/" + lease.GetName())
		}
		if record, err := p.Settle.ReadProject(t.Context(), "shop"); err != nil || strings.Contains(string(record), "running") {
			t.Errorf("write %d: the record is %s, %v", write, record, err)
		}
	}
}
