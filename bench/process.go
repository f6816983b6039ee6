package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const (
	controllerNamespace = "settle-system"
	controllerAccount   = "settle-controller"
	controllerUser      = "system:serviceaccount:" + controllerNamespace + ":" + controllerAccount
	// controllerStartTime is ample for it to list an empty cluster's Apps. If it were not, the controller would only seem slower.
	controllerStartTime = 3 * time.Second
)

// memoryPeaks are in megabytes, and 0 where they cannot be read.
type memoryPeaks struct {
	// alone is the controller's resident memory. withWorkers adds its workers', and counts once the pages of the program that they share.
	alone, withWorkers int
}

// controllerProcess runs as the chart's ServiceAccount. It holds no Lease, whose renewals would be writes.
type controllerProcess struct {
	command *exec.Cmd
	logFile string
	peaks   chan memoryPeaks
}

func (b *bench) startController(ctx context.Context, c *testbed, binary string) (*controllerProcess, error) {
	install := exec.CommandContext(ctx, b.binary, "apply", "--kubeconfig", c.kubeconfig, "-a", "settle-controller",
		"-n", controllerNamespace, "--create-namespace", "-f", "deploy/chart", "--set", "replicas=0")
	if output, err := install.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("installing the chart: %w\n%s", err, output)
	}
	kubeconfig, err := c.controllerKubeconfig(ctx)
	if err != nil {
		return nil, err
	}
	p := &controllerProcess{
		command: exec.CommandContext(ctx, binary, "--kubeconfig", kubeconfig),
		logFile: filepath.Join(c.folder, "controller.log"),
		peaks:   make(chan memoryPeaks, 1),
	}
	log, err := os.Create(p.logFile)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	p.command.Stderr = log
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	go p.watchMemory()
	select {
	case <-p.peaks:
		return nil, fmt.Errorf("the controller has exited:\n%s", p.logTail())
	case <-time.After(controllerStartTime):
		return p, nil
	}
}

func (c *testbed) controllerKubeconfig(ctx context.Context) (string, error) {
	accounts := c.client.CoreV1().ServiceAccounts(controllerNamespace)
	token, err := accounts.CreateToken(ctx, controllerAccount, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	kubeconfig, err := clientcmd.LoadFromFile(c.kubeconfig)
	if err != nil {
		return "", err
	}
	for name := range kubeconfig.AuthInfos {
		kubeconfig.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: token.Status.Token}
	}
	path := filepath.Join(c.folder, "controller.kubeconfig")
	return path, clientcmd.WriteToFile(*kubeconfig, path)
}

func (p *controllerProcess) watchMemory() {
	var peaks memoryPeaks
	pid := p.command.Process.Pid
	// The peaks stand however it ends.
	_ = waitSampling(p.command, 100*time.Millisecond, func() {
		peaks.alone = max(peaks.alone, kilobytesOf(pid, "status", "VmHWM:")>>10)
		total := 0
		for _, member := range append(childrenOf(pid), pid) {
			total += kilobytesOf(member, "smaps_rollup", "Pss:")
		}
		peaks.withWorkers = max(peaks.withWorkers, total>>10)
	})
	p.peaks <- peaks
}

func childrenOf(pid int) (children []int) {
	// Linux lists them by the thread that started them.
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list) // A thread may have ended since.
		for word := range strings.FieldsSeq(string(text)) {
			if child, err := strconv.Atoi(word); err == nil {
				children = append(children, child)
			}
		}
	}
	return children
}

func (p *controllerProcess) stop() memoryPeaks {
	_ = p.command.Process.Signal(os.Interrupt) // It may have exited already.
	return <-p.peaks
}

func (p *controllerProcess) logTail() []byte {
	log, _ := os.ReadFile(p.logFile) // It only adds to another error.
	return tail(log)
}
