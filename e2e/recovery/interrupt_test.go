package recovery_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
)

func TestRunInterruptedAtEveryWriteFreesItsLockAndRecordsItsEnd(t *testing.T) {
	old, next := values{"ConfigMap/a": "old"}, values{"ConfigMap/b": "next"}
	apply := func(s *scenario.Scenario) *scenario.Run { return start(s, next) }
	forget := func(s *scenario.Scenario) *scenario.Run {
		return s.Go(func(ctx context.Context, _ func(settle.Event)) (*settle.Result, error) {
			return s.Settle.Forget(ctx, settle.ForgetOptions{App: scenario.App})
		})
	}
	for _, c := range []struct {
		name   string
		before values
		begin  func(*scenario.Scenario) *scenario.Run
	}{
		{"first deploy", nil, apply},
		{"update", old, apply},
		{"delete", old, func(s *scenario.Scenario) *scenario.Run { return start(s, nil) }},
		{"forget", old, forget},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := scenario.New(t)
			proxy := s.Proxy()
			for write := 1; ; write++ {
				if c.before != nil {
					start(s.With(func(o *settle.ApplyOptions) { o.Adopt = true }), c.before).Settles()
				}
				run := s.Interrupt(proxy, write, c.begin)
				if run == nil {
					if write < 6 {
						t.Fatalf("the run had only %d writes", write-1)
					}
					return
				}
				if outcome := run.Result.Outcome; outcome != report.Interrupted && outcome != report.Settled {
					t.Errorf("write %d: the run ended as %s\n%s", write, outcome, run)
				}
				if len(s.List("Lease")) > 0 {
					t.Errorf("write %d: the lock was left", write)
					s.Delete("Lease/settle.app." + scenario.App)
				}
				apps, err := s.Settle.List(t.Context(), settle.ListOptions{})
				if err != nil {
					t.Fatal(err)
				}
				if len(apps) > 0 && apps[0].Run.Outcome != report.Interrupted && apps[0].Run.Outcome != report.Settled {
					t.Errorf("write %d: the record says %s", write, apps[0].Run.Outcome)
				}
				if c.name != "forget" {
					mend(t, s, nil, fmt.Sprint("write ", write))
				}
			}
		})
	}
}
