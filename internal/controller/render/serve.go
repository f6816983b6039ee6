package render

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/settle/settle/internal/worker"
	"github.com/settle/settle/source"
)

// WorkerCommand is the first argument with which a pool starts its own program. The program must then call [Serve].
const WorkerCommand = "render"

const (
	memoryInterval = 10 * time.Millisecond
	// quietTime is how long a worker waits for another job before it returns its free memory to the system.
	quietTime = time.Second
)

// Serve renders the jobs that a pool sends, one at a time. It takes over the process, which must end when it returns.
// It returns as soon as its input ends, even in the middle of a job, so that no worker outlives the controller.
func Serve(in io.Reader, out io.Writer) error {
	// A terminal sends these to the whole process group. The pool ends its workers itself, when their runs have stopped.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	// The sources refuse to download. This is in case a later version of a library finds another way.
	http.DefaultTransport = noNetwork{}

	s := &server{pipe: pipe{in: bufio.NewReader(in), out: out, maxIn: math.MaxUint32}, orders: make(chan *order), answers: make(chan *answer, 1)}
	var first toWorker
	if err := s.pipe.receive(&first); err != nil {
		return withoutEOF(err)
	}
	s.memory = first.Memory
	limitMemory(s.memory)
	if err := s.send(fromWorker{}); err != nil {
		return err
	}
	ended := make(chan error, 2)
	go func() { ended <- s.listen() }()
	go func() { ended <- s.work() }()
	return withoutEOF(<-ended)
}

func withoutEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

type noNetwork struct{}

func (noNetwork) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("nothing is downloaded while a source is rendered")
}

// server is a worker's side of the pipe.
type server struct {
	pipe    pipe
	memory  int64
	orders  chan *order
	answers chan *answer
	sending sync.Mutex
}

func (s *server) send(message fromWorker) error {
	data, err := json.Marshal(message)
	if err != nil {
		// The encoder's error may quote a value.
		data, _ = json.Marshal(fromWorker{Result: resultOf(source.Input{}, errors.New("an object holds a value that JSON cannot, such as .nan"))})
	}
	s.sending.Lock()
	defer s.sending.Unlock()
	return s.pipe.write(data)
}

func (s *server) listen() error {
	for {
		var message toWorker
		if err := s.pipe.receive(&message); err != nil {
			return err
		}
		if message.Order == nil {
			s.answers <- message.Answer
			continue
		}
		if message.Order.HasData {
			var err error
			if message.Order.Job.Data, err = s.pipe.read(); err != nil {
				return err
			}
		}
		s.orders <- message.Order
	}
}

func (s *server) work() error {
	quiet := time.NewTimer(quietTime)
	for {
		select {
		case <-quiet.C:
			debug.FreeOSMemory()
		case o := <-s.orders:
			if err := s.watch(o); err != nil {
				return err
			}
			quiet.Reset(quietTime)
		}
	}
}

// watch gives up on a render that passes the limit of memory. Nothing can stop it but the end of the process.
func (s *server) watch(o *order) error {
	done := make(chan error, 1)
	go func() {
		r := resultOf(s.render(o))
		mapped, _ := memoryUse()
		r.IsLast = mapped > uint64(s.memory/2)
		done <- s.send(fromWorker{Result: r})
	}()
	ticker := time.NewTicker(memoryInterval)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			return err
		case <-ticker.C:
			if isOverLimit(s.memory) {
				return errors.Join(errors.New("out of memory"), s.send(fromWorker{OutOfMemory: true}))
			}
		}
	}
}

func (s *server) render(o *order) (input source.Input, err error) {
	target := source.Target{App: o.App, Namespace: o.Namespace, AllowEmpty: o.AllowEmpty}
	if o.Past != nil {
		target.Cluster = &askingCluster{past: *o.Past, send: s.send, answers: s.answers}
	}
	panicked := worker.Catch(func() error {
		input, err = o.Job.source().Render(context.Background(), target)
		return nil
	})
	if panicked != nil {
		// A panic may quote a secret value, and there is no input to say which those are.
		return source.Input{}, errors.New(o.Job.Name + ": rendering it crashed; render it with the settle command to see why")
	}
	return input, err
}
