// Command settle deploys to Kubernetes, and returns when the deploy has worked or as soon as it cannot.
package main

import (
	"os"

	_ "github.com/settle/settle/cmd/settle/internal/collector"
	"github.com/settle/settle/internal/cli"
)

func main() { os.Exit(cli.Main()) }
