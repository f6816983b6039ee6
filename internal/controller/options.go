package controller

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/settle/settle/internal/controller/render"
	"github.com/settle/settle/internal/controller/runs"
)

// Options are the program's flags, where they are described.
type Options struct {
	LeaderElect             bool
	LeaderElectionNamespace string
	KUDOServiceAccount      string
	Shard                   string
	AllowedHosts            []string
	MetricsAddress          string
	ProbeAddress            string
	Concurrency             int
	RenderMemory            resource.QuantityValue
	RenderTimeout           time.Duration
}

// AddFlags also sets the defaults.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	o.RenderMemory.Quantity = *resource.NewQuantity(render.DefaultMemory, resource.BinarySI)
	flags.BoolVar(&o.LeaderElect, "leader-elect", false, "work only while holding a Lease, so that several replicas can run")
	flags.StringVar(&o.LeaderElectionNamespace, "leader-election-namespace", "", "the namespace of that Lease (default: the pod's, or the kubeconfig's)")
	flags.StringVar(&o.KUDOServiceAccount, "kudo-service-account", "", "also serve KUDO's Instances, as the ServiceAccount of this name in each one's namespace")
	flags.StringVar(&o.Shard, "shard", "", "serve the objects whose label "+runs.ShardLabel+" has this value (default: those without the label)")
	flags.StringSliceVar(&o.AllowedHosts, "allow-host", nil, "a host, *.domain, address or CIDR that sources may name; repeatable (default: all but loopback and link-local ones)")
	flags.StringVar(&o.MetricsAddress, "metrics-bind-address", "0", "where to serve /metrics, such as :8080; 0 is off")
	flags.StringVar(&o.ProbeAddress, "health-probe-bind-address", "0", "where to serve /healthz and /readyz, such as :8081; 0 is off")
	flags.IntVar(&o.Concurrency, "concurrency", 16, "how many runs work at once; one that only waits does not count")
	flags.Var(&o.RenderMemory, "render-memory", "the memory that rendering one source may take")
	flags.DurationVar(&o.RenderTimeout, "render-timeout", render.DefaultTime, "the time that rendering one source may take")
}

// Check refuses values that could not work.
func (o *Options) Check() error {
	var faults []error
	if o.Concurrency < 1 {
		faults = append(faults, errors.New("--concurrency must be 1 or more"))
	}
	if o.RenderMemory.Sign() <= 0 || o.RenderTimeout <= 0 {
		faults = append(faults, errors.New("--render-memory and --render-timeout must be more than 0"))
	}
	if o.Shard != "" && len(validation.IsDNS1123Label(o.Shard)) > 0 {
		faults = append(faults, fmt.Errorf("--shard %q: use up to 63 lower-case letters, digits and '-'", o.Shard))
	}
	if name := o.KUDOServiceAccount; name != "" && len(validation.IsDNS1123Subdomain(name)) > 0 {
		faults = append(faults, fmt.Errorf("--kudo-service-account %q cannot name a ServiceAccount: give its name, without a namespace", name))
	}
	return errors.Join(faults...)
}
