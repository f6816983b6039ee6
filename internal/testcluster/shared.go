package testcluster

import "k8s.io/client-go/rest"

// SharedConfig returns the administrator's configuration for the shared cluster. It is for examples, which have no test to fail.
func SharedConfig() (*rest.Config, error) {
	shared.once.Do(func() { shared.config, shared.err = startShared() })
	return shared.config, shared.err
}
