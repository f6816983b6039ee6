package sandbox

import (
	"context"
	"fmt"
	"os/exec"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
)

// Every flag here must be valid on each supported version of Kubernetes, and on etcd from 3.4.13.

func (l *launch) etcdFlags() []string {
	cert, key := l.state.path(certFile), l.state.path(keyFile)
	return []string{
		"--data-dir=" + l.state.path("etcd"),
		"--listen-client-urls=" + httpsURL(l.ports.etcd),
		"--advertise-client-urls=" + httpsURL(l.ports.etcd),
		"--listen-peer-urls=" + httpsURL(l.ports.etcdPeer),
		"--initial-advertise-peer-urls=" + httpsURL(l.ports.etcdPeer),
		"--initial-cluster=default=" + httpsURL(l.ports.etcdPeer),
		"--client-cert-auth", "--trusted-ca-file=" + cert, "--cert-file=" + cert, "--key-file=" + key,
		"--peer-client-cert-auth", "--peer-trusted-ca-file=" + cert, "--peer-cert-file=" + cert, "--peer-key-file=" + key,
		// Even a lone member waits for an election before it serves.
		"--heartbeat-interval=50", "--election-timeout=250",
		"--unsafe-no-fsync",
		"--logger=zap", "--log-level=error",
	}
}

func (l *launch) apiServerFlags(ctx context.Context) []string {
	cert, key := l.state.path(certFile), l.state.path(keyFile)
	flags := []string{
		"--etcd-servers=" + httpsURL(l.ports.etcd),
		"--etcd-cafile=" + cert, "--etcd-certfile=" + cert, "--etcd-keyfile=" + key,
		"--bind-address=" + loopback, fmt.Sprint("--secure-port=", l.ports.api),
		// Endpoints may not hold a loopback address.
		"--advertise-address=" + loopback, "--endpoint-reconciler-type=none",
		"--tls-cert-file=" + cert, "--tls-private-key-file=" + key,
		"--token-auth-file=" + l.state.path(tokenFile),
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + l.state.path(signingKeyFile),
		"--service-account-signing-key-file=" + l.state.path(signingKeyFile),
		"--service-cluster-ip-range=10.96.0.0/16",
		"--kubelet-preferred-address-types=InternalIP",
		"--kubelet-client-certificate=" + cert, "--kubelet-client-key=" + key,
		"--allow-privileged",
		// Nothing would lift the taint: the node lifecycle controller is off.
		"--disable-admission-plugins=TaintNodesByCondition",
		"--profiling=false",
	}
	if !reportsWatchProgress(ctx, l.programs.Etcd) {
		// The server would offer streaming lists and fail them, and informers would retry for ever.
		flags = append(flags, "--feature-gates=WatchList=false")
	}
	return append(flags, l.opts.APIServerFlags...)
}

// reportsWatchProgress tells whether etcd is new enough for the API server to trust its progress reports.
func reportsWatchProgress(ctx context.Context, etcdPath string) bool {
	out, _ := exec.CommandContext(ctx, etcdPath, "--version").Output()
	firstLine, _, _ := strings.Cut(string(out), "\n")
	v, err := version.ParseGeneric(strings.TrimPrefix(firstLine, "etcd Version: "))
	return err == nil && v.AtLeast(version.MajorMinor(3, 5).WithPatch(13))
}

func (l *launch) schedulerFlags() []string {
	return []string{
		"--kubeconfig=" + l.state.path(kubeconfigFile),
		"--leader-elect=false", "--secure-port=0",
		"--kube-api-qps=1000", "--kube-api-burst=2000",
	}
}

func (l *launch) controllerManagerFlags() []string {
	return append(l.schedulerFlags(),
		// Simulated nodes never fail, so they need send no heartbeats.
		// Nor is there a driver to attach volumes to them.
		"--controllers=*,-node-lifecycle-controller,-persistentvolume-attach-detach-controller",
		"--service-account-private-key-file="+l.state.path(signingKeyFile),
		"--root-ca-file="+l.state.path(certFile),
		// The default is a system folder, which the controller manager would create.
		"--flex-volume-plugin-dir="+l.state.path("volume-plugins"),
		// A claim that misses its volume's arrival waits this long.
		"--pvclaimbinder-sync-period=2s",
	)
}

func (l *launch) kwokFlags(config string) []string {
	return []string{
		"--kubeconfig=" + l.state.path(kubeconfigFile),
		"--config=" + config,
		"--manage-all-nodes",
		"--cidr=10.244.0.0/16",
		"--node-ip=" + loopback, fmt.Sprint("--node-port=", l.ports.kubelet),
		"--server-address=" + address(l.ports.kwok),
		"--v=WARN",
	}
}
