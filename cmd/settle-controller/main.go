// Command settle-controller keeps Apps, and KUDO's Instances, deployed from within a cluster.
package main

import (
	"fmt"
	"os"

	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/settle/settle/internal/controller"
	"github.com/settle/settle/internal/controller/render"
)

func main() {
	// The controller starts copies of itself to render sources in.
	if len(os.Args) > 1 && os.Args[1] == render.WorkerCommand {
		if err := render.Serve(os.Stdin, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, "error:", err)
			os.Exit(1)
		}
		return
	}
	os.Exit(controller.Main(signals.SetupSignalHandler(), os.Args[1:]))
}
