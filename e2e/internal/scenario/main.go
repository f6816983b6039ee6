package scenario

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/settle/settle/internal/testcluster"
)

// Main runs a package's tests on one sandbox. They mostly wait, so more run at once than there are cores, unless -parallel says otherwise.
func Main(m *testing.M) {
	if !slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-test.parallel") }) {
		_ = flag.Set("test.parallel", "10") // the flag exists in every test binary
	}
	testcluster.Main(m)
}
