// Command settle-controller keeps Apps, and KUDO's Instances, deployed from within a cluster.
package main

import (
	"os"

	"github.com/settle/settle/internal/controller"
)

func main() { os.Exit(controller.Main(os.Args[1:])) }
