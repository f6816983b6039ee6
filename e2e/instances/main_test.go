// Package instances_test runs the real controller on KUDO's kinds, with the requests that kubectl kudo makes.
package instances_test

import (
	"testing"

	"github.com/settle/settle/e2e/internal/controllertest"
)

func TestMain(m *testing.M) { controllertest.Main(m) }
