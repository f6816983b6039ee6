package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/settle/settle/internal/sandbox"
)

// testbed is a fresh sandbox, which can also be reached from afar.
type testbed struct {
	folder      string
	config      *rest.Config
	client      kubernetes.Interface
	farHost     string
	kubeconfigs map[bool]string
	namespaces  int
}

// onTestbed runs use on a sandbox of its own.
func (b *bench) onTestbed(ctx context.Context, options sandbox.Options, use func(*testbed) error) (err error) {
	c := &testbed{}
	if c.folder, err = os.MkdirTemp(b.folder, "cluster"); err != nil {
		return err
	}
	options.Dir, options.Ephemeral, options.Progress = filepath.Join(c.folder, "sandbox"), true, nil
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
	server, err := url.Parse(c.config.Host)
	if err != nil {
		return err
	}
	link, err := listenFar(server.Host)
	if err != nil {
		return err
	}
	defer func() { _ = link.Close() }()
	c.farHost = "https://" + link.Addr().String()
	c.kubeconfigs = map[bool]string{false: box.Kubeconfig(), true: filepath.Join(c.folder, "far.kubeconfig")}
	kubeconfig, err := clientcmd.LoadFromFile(box.Kubeconfig())
	if err != nil {
		return err
	}
	if err := clientcmd.ResolveLocalPaths(kubeconfig); err != nil {
		return err
	}
	for _, cluster := range kubeconfig.Clusters {
		cluster.Server = c.farHost
	}
	if err := clientcmd.WriteToFile(*kubeconfig, c.kubeconfigs[true]); err != nil {
		return err
	}
	return use(c)
}

func (c *testbed) configFor(far bool) *rest.Config {
	config := rest.CopyConfig(c.config)
	if far {
		config.Host = c.farHost
	}
	return config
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
