package render

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// process is a worker, as the pool sees it.
type process struct {
	command *exec.Cmd
	pipe    pipe
	stderr  stderrWatch
	// stop ends the process and waits for that. It may be called more than once, and interrupts a read or a write.
	stop func()

	// isReady is true once the worker has said so.
	isReady   bool
	idleSince time.Time
}

func startProcess(memory int64) (*process, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{command: exec.Command(program, WorkerCommand)}
	// A nil environment would be this process's own. Two threads let a worker watch its memory while it renders.
	// In a build with cgo, the C library would reserve 64 MiB for each thread, which counts against the limit.
	p.command.Env = []string{"GOMAXPROCS=2", "MALLOC_ARENA_MAX=1"}
	p.command.Stderr = &p.stderr
	in, err := p.command.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := p.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	p.pipe = pipe{in: bufio.NewReader(out), out: in, maxIn: maxResult}
	p.stop = sync.OnceFunc(func() {
		_ = p.command.Process.Kill()
		_ = p.command.Wait()
	})
	if err := p.pipe.send(toWorker{Memory: memory}); err != nil {
		p.stop()
		return nil, fmt.Errorf("the worker ended at once (%s)", p.command.ProcessState)
	}
	return p, nil
}

func (p *process) awaitReady() error {
	if p.isReady {
		return nil
	}
	err := p.pipe.receive(&fromWorker{})
	p.isReady = err == nil
	return err
}

func (p *process) order(o order) error {
	data := o.Job.Data
	o.HasData = data != nil
	o.Job.Data = nil
	if err := p.pipe.send(toWorker{Order: &o}); err != nil || !o.HasData {
		return err
	}
	return p.pipe.write(data)
}

// stderrWatch notes whether Go's runtime ended a worker for lack of memory. It keeps nothing, as libraries print values there.
type stderrWatch struct {
	outOfMemory atomic.Bool
}

// The last of these is for a thread, whose stack counts against the limit too.
var signsOfNoMemory = []string{"out of memory", "cannot allocate memory", "stack overflow", "pthread_create failed"}

func (w *stderrWatch) Write(data []byte) (int, error) {
	if slices.ContainsFunc(signsOfNoMemory, func(sign string) bool { return bytes.Contains(data, []byte(sign)) }) {
		w.outOfMemory.Store(true)
	}
	return len(data), nil
}
