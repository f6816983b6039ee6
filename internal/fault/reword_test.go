package fault_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/manifest"
)

func TestRewordChangesOnlyTheText(t *testing.T) {
	reword := strings.NewReplacer("old", "new").Replace
	sentinel := errors.New("old sentinel")
	placed := &manifest.Error{Origin: manifest.Origin{File: "old.yaml", Line: 3}, Message: "old"}
	for name, err := range map[string]error{
		"joined":         errors.Join(placed, sentinel),
		"wrapped":        fmt.Errorf("within: %w", errors.Join(placed, sentinel)),
		"wrapped twice":  fmt.Errorf("%w, and %w", sentinel, placed),
		"a joined cause": errors.Join(fmt.Errorf("old: %w", placed), fmt.Errorf("old: %w", sentinel)),
	} {
		got := fault.Reword(err, reword)
		if got.Error() != reword(err.Error()) || !errors.Is(got, sentinel) {
			t.Errorf("%s: got %q, and it matches the sentinel: %t", name, got, errors.Is(got, sentinel))
		}
		if found, _ := errors.AsType[*manifest.Error](got); found == nil || found.Error() != "new.yaml:3: new" {
			t.Errorf("%s: the fault within is %v", name, found)
		}
	}
	if err := fault.Reword(fault.Outagef("old"), reword); !fault.IsOutage(err) {
		t.Errorf("%v is no longer an outage", err)
	}
	if err := fault.Reword(nil, reword); err != nil {
		t.Errorf("nil became %v", err)
	}
}
