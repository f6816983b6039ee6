package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"

	"github.com/settle/settle/internal/worker"
)

const floorConcurrency = 64

// floor is the limit for any deploy tool: one apply for each object on a new connection, with no discovery, order
// or record. It ends at the moment that the workloads are ready, and does not pay for starting a process.
func (c *testbed) floor(ctx context.Context, namespace string, objects []object) (time.Duration, error) {
	ready, err := c.awaitWorkloads(ctx, namespace, objects)
	if err != nil {
		return 0, err
	}
	began := time.Now()
	if err := applyAll(ctx, c.config, namespace, objects); err != nil {
		return 0, err
	}
	applied := time.Now()
	readyAt, err := ready()
	return max(applied.Sub(began), readyAt.Sub(began)), err
}

func applyAll(ctx context.Context, config *rest.Config, namespace string, objects []object) error {
	secured, err := rest.TLSConfigFor(config)
	if err != nil {
		return err
	}
	// A transport of our own bypasses client-go's cache of connections.
	connection := &http.Transport{TLSClientConfig: secured, ForceAttemptHTTP2: true, MaxConnsPerHost: 1}
	defer connection.CloseIdleConnections()
	client := &http.Client{Transport: transport.NewBearerAuthRoundTripper(config.BearerToken, connection)}
	return worker.Each(ctx, floorConcurrency, objects, func(ctx context.Context, o object) error {
		path := o.root + "/namespaces/" + cmp.Or(o.namespace, namespace)
		if o.clusterWide {
			path = o.root
		}
		url := config.Host + path + "/" + o.plural + "/" + o.name + "?fieldManager=floor&force=true"
		request, err := http.NewRequestWithContext(ctx, http.MethodPatch, url, strings.NewReader(o.json))
		if err != nil {
			return err
		}
		request.Header.Set("Content-Type", "application/apply-patch+yaml")
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		answer, err := io.ReadAll(response.Body)
		if response.StatusCode >= http.StatusMultipleChoices {
			return fmt.Errorf("applying %s: %s", o.name, answer)
		}
		return err
	})
}
