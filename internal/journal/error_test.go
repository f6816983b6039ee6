package journal

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/settle/settle/manifest"
)

func TestErrorsWithinAnErrorAreMasked(t *testing.T) {
	j := New(nil)
	j.Hide([]string{"hunter2"})
	kind := errors.New("kind")
	err := j.Error(fmt.Errorf("checking: %w", errors.Join(kind, &manifest.Error{Message: "hunter2 is not valid"})))
	fault, found := errors.AsType[*manifest.Error](err)
	if !found || fault.Message != "*** is not valid" || strings.Contains(err.Error(), "hunter2") || !errors.Is(err, kind) {
		t.Errorf("the error is %q, and its fault %v", err, fault)
	}
}
