package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/settle/settle/internal/sandbox"
)

// testbed is a fresh sandbox.
type testbed struct {
	folder string
	// client prepares and watches the cluster, and is never far from it.
	client kubernetes.Interface
	// config is how the floor reaches the cluster, and kubeconfig is how the tools do.
	config     *rest.Config
	kubeconfig string
	namespaces int
}

// onTestbed runs use on a sandbox of its own.
func (b *bench) onTestbed(ctx context.Context, options sandbox.Options, far bool, use func(*testbed) error) (err error) {
	c := &testbed{}
	if c.folder, err = os.MkdirTemp(b.folder, "cluster"); err != nil {
		return err
	}
	options.Dir, options.Ephemeral = c.folder, true
	box, err := sandbox.Up(ctx, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, sandbox.Down(options.Dir)) }()
	if c.config, err = box.Config(); err != nil {
		return err
	}
	c.config.QPS = -1
	if c.client, err = kubernetes.NewForConfig(c.config); err != nil {
		return err
	}
	c.kubeconfig = box.Kubeconfig()
	if far {
		link, err := listenFar(strings.TrimPrefix(c.config.Host, "https://"))
		if err != nil {
			return err
		}
		defer func() { _ = link.Close() }()
		if err := c.redirect("https://" + link.Addr().String()); err != nil {
			return err
		}
	}
	return use(c)
}

// redirect has the floor and the tools reach the cluster at another address.
func (c *testbed) redirect(server string) error {
	kubeconfig, err := clientcmd.LoadFromFile(c.kubeconfig)
	if err != nil {
		return err
	}
	for _, cluster := range kubeconfig.Clusters {
		cluster.Server = server
	}
	c.config.Host = server
	c.kubeconfig = filepath.Join(c.folder, "far.kubeconfig")
	return clientcmd.WriteToFile(*kubeconfig, c.kubeconfig)
}

// newNamespace returns one that pods can run in at once.
func (c *testbed) newNamespace(ctx context.Context) (string, error) {
	c.namespaces++
	name := fmt.Sprint("bench", c.namespaces)
	if _, err := c.client.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{}); err != nil {
		return "", err
	}
	return name, wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, false, func(ctx context.Context) (bool, error) {
		_, err := c.client.CoreV1().ServiceAccounts(name).Get(ctx, "default", metav1.GetOptions{})
		return err == nil, nil
	})
}

func (c *testbed) newNamespaces(ctx context.Context, count int) (names []string, err error) {
	names = make([]string, count)
	for i := range names {
		if names[i], err = c.newNamespace(ctx); err != nil {
			return nil, err
		}
	}
	return names, nil
}
