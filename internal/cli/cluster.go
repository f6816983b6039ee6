package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/pflag"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // The auth-providers that kubectl has: oidc, and advice for the retired gcp and azure.
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/fault"
	"github.com/settle/settle/internal/text"
	"github.com/settle/settle/project"
	"github.com/settle/settle/report"
	"github.com/settle/settle/standard"
)

// clusterFlags say which cluster to reach, and as whom.
type clusterFlags struct {
	kubeconfig string
	overrides  clientcmd.ConfigOverrides
	sandbox    bool
	verbose    bool
}

func (c *clusterFlags) bind(flags *pflag.FlagSet) {
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	names.CurrentContext.Description = "`NAME` of the kubeconfig context to use"
	names.ContextOverrideFlags.Namespace.Description = "`NAMESPACE` of the app's record, and of objects that name none (default the context's)"
	inSection(flags, kubectlSection, func(flags *pflag.FlagSet) { clientcmd.BindOverrideFlags(&c.overrides, flags, names) })
	for _, everyday := range []string{clientcmd.FlagNamespace, clientcmd.FlagContext} {
		delete(flags.Lookup(everyday).Annotations, sectionKey)
	}
	flags.StringVar(&c.kubeconfig, clientcmd.RecommendedConfigPathFlag, "", "kubeconfig `FILE` (default $KUBECONFIG, else ~/.kube/config)")
	refuseEmpty(flags, clientcmd.FlagNamespace, clientcmd.FlagContext, clientcmd.RecommendedConfigPathFlag, clientcmd.FlagClusterName, clientcmd.FlagAPIServer)
	flags.BoolVar(&c.sandbox, "sandbox", false, "use the throwaway local cluster, and start it if needed")
	flags.BoolVarP(&c.verbose, "verbose", "v", false, "log each request to standard error")
}

func (c *clusterFlags) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = c.kubeconfig, nil
	// With no defaults for the cluster, an empty kubeconfig is an error rather than localhost:8080.
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &c.overrides)
}

// config returns the connection and the default namespace.
func (c *clusterFlags) config() (*rest.Config, string, error) {
	loader := c.loader()
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		if raw, _ := loader.RawConfig(); len(raw.Contexts) > 0 && raw.CurrentContext == "" && c.overrides.CurrentContext == "" {
			return nil, "", fault.Refusef("the kubeconfig has no current context: choose one with --context")
		}
		return nil, "", fault.Refusef("no cluster is configured: set KUBECONFIG or --kubeconfig, or add --sandbox to use a throwaway local one")
	}
	namespace, _, namespaceErr := loader.Namespace()
	if err := cmp.Or(err, namespaceErr); err != nil {
		return nil, "", fault.Refusef("cannot use the kubeconfig: %w", err)
	}
	// client-go drops these flags when it uses a pod's own credentials.
	if as := c.overrides.AuthInfo; as.Impersonate != "" && config.Impersonate.UserName == "" {
		config.Impersonate = rest.ImpersonationConfig{UserName: as.Impersonate, UID: as.ImpersonateUID, Groups: as.ImpersonateGroups}
	}
	return config, namespace, nil
}

// connection is a client, with the name of its context.
type connection struct {
	client  *settle.Client
	context string
}

// connect returns the client that the flags choose.
func (in *invocation) connect(ctx context.Context) (*settle.Client, error) {
	client, _, err := in.connectTo(ctx, "")
	return client, err
}

// connectTo is a [project.Connect]. It makes one client for each context.
func (in *invocation) connectTo(ctx context.Context, kubeContext string) (*settle.Client, string, error) {
	in.connecting.Lock()
	defer in.connecting.Unlock()
	if made, found := in.connections[kubeContext]; found {
		return made.client, made.context, nil
	}
	defer in.unfilterStderr()()
	made, err := in.newConnection(ctx, kubeContext)
	if err == nil {
		in.connections[kubeContext] = made
	}
	return made.client, made.context, err
}

// newConnection makes no request, though it may start the sandbox.
func (in *invocation) newConnection(ctx context.Context, kubeContext string) (_ connection, err error) {
	if in.rules == nil {
		if in.rules, err = standard.Rules(in.ruleFiles...); err != nil {
			return connection{}, fault.Refuse(err)
		}
	}
	if c := &in.cluster; c.sandbox {
		if err := c.sandboxAlone(); err != nil {
			return connection{}, fault.Refuse(err)
		}
		if c.kubeconfig, err = in.startSandbox(ctx); err != nil {
			return connection{}, err
		}
	}
	flags, err := in.cluster.inContext(kubeContext)
	if err != nil {
		return connection{}, err
	}
	config, namespace, err := flags.config()
	if err != nil {
		return connection{}, err
	}
	if in.cluster.verbose {
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &requestLog{next, in.tell} })
	}
	client, err := settle.New(config, settle.WithRules(in.rules), settle.WithNamespace(namespace), settle.WithCI(findCI(os.Getenv)))
	if err != nil {
		return connection{}, fault.Refuse(err)
	}
	target := flags.target(config)
	if in.namesTarget {
		in.display.Load().ActOn(target)
	}
	return connection{client: client, context: target.Context}, nil
}

// inContext returns the flags for a context that a project names. It refuses those that would send every context to one server, or one login to all.
func (c *clusterFlags) inContext(name string) (*clusterFlags, error) {
	if name == "" {
		return c, nil
	}
	o, login := c.overrides, c.overrides.AuthInfo
	switch {
	case o.CurrentContext != "" && o.CurrentContext != name:
		return nil, fault.Refusef("the change is for context %q: leave out --context, or save a new one with it", name)
	case o.ClusterInfo.Server+o.Context.Cluster+o.Context.AuthInfo+login.Token+login.Password != "":
		return nil, fault.Refusef("the project names context %q: leave out --server, --cluster, --user, --token and --password, and put them in the kubeconfig", name)
	}
	flags := *c
	flags.overrides.CurrentContext = name
	return &flags, nil
}

// readWithin makes a call that has no timeout among its options.
func readWithin[O, T any](ctx context.Context, timeout time.Duration, read func(context.Context, O) (T, error), options O) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	answer, err := read(ctx, options)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil {
		err = fmt.Errorf("%w after %s with no answer: check the cluster, and any credential plugin", settle.ErrTimeout, timeout)
	}
	return answer, err
}

func (c *clusterFlags) sandboxAlone() error {
	if chosen := c.choice(); len(chosen) > 0 {
		return fmt.Errorf("--sandbox and %s each choose a cluster: give only one", chosen[0])
	}
	if c.overrides.ClusterInfo.Server != "" {
		return errors.New("--sandbox and --server each choose a cluster: give only one")
	}
	return nil
}

// choice returns the flags that pick from a kubeconfig. None of them holds a credential.
func (c *clusterFlags) choice() []string {
	var words []string
	for _, flag := range [][2]string{
		{"--kubeconfig", c.kubeconfig}, {"--context", c.overrides.CurrentContext},
		{"--cluster", c.overrides.Context.Cluster}, {"--user", c.overrides.Context.AuthInfo},
	} {
		if flag[1] != "" {
			words = append(words, flag[:]...)
		}
	}
	return words
}

// aimCommandsOf is aimCommands for each app of a project.
func (c *clusterFlags) aimCommandsOf(run *project.Result) {
	for _, app := range run.Apps {
		if app.Result != nil {
			c.forApp(app.Context).aimCommands(app.Result.Failures)
		}
	}
}

// forApp returns the flags that reach one of a project's clusters. Outside a project, the context is empty.
func (c *clusterFlags) forApp(kubeContext string) *clusterFlags {
	flags := *c
	if !c.sandbox && kubeContext != "" {
		flags.overrides.CurrentContext = kubeContext
	}
	return &flags
}

// suggestedCommand matches the start of a kubectl command within a message.
var suggestedCommand = regexp.MustCompile(`\bkubectl (-n|delete) `)

// aimMessage is aimCommands for those within a message, such as the one that deletes an object which was kept.
func (c *clusterFlags) aimMessage(kubeContext, message string) string {
	return suggestedCommand.ReplaceAllStringFunc(message, func(match string) string {
		words := append([]string{"kubectl"}, c.forApp(kubeContext).choice()...)
		return text.Command(words...) + strings.TrimPrefix(match, "kubectl")
	})
}

// aimCommands makes the commands that failures suggest reach the cluster that this run used.
func (c *clusterFlags) aimCommands(failures []*report.Failure) {
	words := c.choice()
	for _, f := range failures {
		if rest, found := strings.CutPrefix(f.Command, "kubectl "); found && len(words) > 0 {
			f.Command = "kubectl " + text.Command(words...) + " " + rest
		}
	}
}
