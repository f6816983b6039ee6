package recovery_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/settle/settle"
	"github.com/settle/settle/e2e/internal/scenario"
	"github.com/settle/settle/report"
)

// model is what the cluster should hold.
type model struct {
	values values
	// owners has no entry for a stranger's object.
	owners    map[string]string
	revisions map[string][]values
}

func (m *model) apply(app string, input values, adopt bool) report.Outcome {
	for ref := range input {
		if _, exists := m.values[ref]; exists && m.owners[ref] != app && !adopt {
			return report.Refused
		}
	}
	m.clear(app)
	for ref, value := range input {
		m.values[ref], m.owners[ref] = value, app
	}
	if past := m.revisions[app]; len(past) == 0 || !maps.Equal(past[len(past)-1], input) {
		m.revisions[app] = append(past, input)
	}
	return report.Settled
}

func (m *model) clear(app string) {
	for ref, owner := range m.owners {
		if owner == app {
			m.remove(ref)
		}
	}
}

func (m *model) remove(ref string) {
	delete(m.values, ref)
	delete(m.owners, ref)
}

// step does one random thing to both the cluster and the model, and says what.
func (m *model) step(s *scenario.Scenario, random *rand.Rand) string {
	app, ref, adopt := []string{"one", "two"}[random.IntN(2)], refs[random.IntN(len(refs))], random.IntN(3) == 0
	s = s.With(func(o *settle.ApplyOptions) { o.App, o.Adopt, o.History = app, adopt, 100 })
	_, exists := m.values[ref]
	switch choice, past := random.IntN(12), m.revisions[app]; {
	case choice < 2 && len(past) > 0:
		number := 1 + random.IntN(len(past))
		s.Rollback(number).Ends(m.apply(app, past[number-1], adopt))
		return fmt.Sprintf("roll %s back to %d, adopting %t", app, number, adopt)
	case choice == 2:
		s.DeleteApp().Settles()
		m.clear(app)
		delete(m.revisions, app)
		return "delete " + app
	case choice == 3 && exists:
		s.Patch(ref, "metadata: {annotations: {value: edited}}")
		m.values[ref] = "edited"
		return "edit " + ref
	case choice == 4 && exists:
		s.Delete(ref)
		m.remove(ref)
		return "remove " + ref
	case choice == 5:
		s.Delete(ref)
		s.Create(document(ref, "theirs"))
		m.remove(ref)
		m.values[ref] = "theirs"
		return "put a stranger's in place of " + ref
	case choice == 6 && len(past) > 0:
		input := past[len(past)-1]
		s.Apply(input.documents()...).Ends(m.apply(app, input, adopt))
		return fmt.Sprintf("apply %s again, adopting %t", app, adopt)
	}
	input := draw(random, 1+random.IntN(3), fmt.Sprint("v", random.IntN(2)))
	s.Apply(input.documents()...).Ends(m.apply(app, input, adopt))
	return fmt.Sprintf("apply %s with %v, adopting %t", app, input, adopt)
}

func TestTwoAppsAgreeWithTheModel(t *testing.T) {
	for sequence := range uint64(6) {
		t.Run(fmt.Sprint(sequence), func(t *testing.T) {
			s, random := scenario.New(t), rand.New(rand.NewPCG(*seed, sequence))
			m := &model{values: values{}, owners: map[string]string{}, revisions: map[string][]values{}}
			for range 50 {
				t.Log(m.step(s, random))
				objects, own := look(s)
				if got := valuesOf(objects); !maps.Equal(got, m.values) {
					t.Fatalf("seed %d: the cluster has %v, and the model %v", *seed, got, m.values)
				}
				blobs := slices.DeleteFunc(own, func(name string) bool { return !strings.HasPrefix(name, "settle.blob.") })
				if want := len(m.revisions["one"]) + len(m.revisions["two"]); len(blobs) != want {
					t.Fatalf("seed %d: the cluster has the blobs %v, and the model %d revisions", *seed, blobs, want)
				}
			}
		})
	}
}
