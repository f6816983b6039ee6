package testcluster

import (
	"path/filepath"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// ConfigFor returns a new user who has a ClusterRole, such as "edit", in the namespace only.
func (c *Cluster) ConfigFor(clusterRole string) *rest.Config {
	c.t.Helper()
	var rules []rbacv1.PolicyRule
	// A controller fills in the built-in roles some time after the cluster starts.
	c.Eventually(func() bool {
		role, err := c.Client.RbacV1().ClusterRoles().Get(c.t.Context(), clusterRole, metav1.GetOptions{})
		check(c.t, err)
		rules = role.Rules
		return len(rules) > 0
	})
	return c.newUser(rbacv1.RoleRef{Kind: "ClusterRole", Name: clusterRole}, rules)
}

// ConfigWith returns a new user who may do what the rules allow, in the namespace only.
func (c *Cluster) ConfigWith(rules ...rbacv1.PolicyRule) *rest.Config {
	c.t.Helper()
	role, err := c.Client.RbacV1().Roles(c.Namespace).Create(c.t.Context(),
		&rbacv1.Role{ObjectMeta: metav1.ObjectMeta{GenerateName: "user-"}, Rules: rules}, metav1.CreateOptions{})
	check(c.t, err)
	return c.newUser(rbacv1.RoleRef{Kind: "Role", Name: role.Name}, rules)
}

// newUser makes a ServiceAccount, the one kind of user that every cluster can issue a token for.
func (c *Cluster) newUser(role rbacv1.RoleRef, rules []rbacv1.PolicyRule) *rest.Config {
	c.t.Helper()
	ctx, accounts := c.t.Context(), c.Client.CoreV1().ServiceAccounts(c.Namespace)
	account, err := accounts.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{GenerateName: "user-"}}, metav1.CreateOptions{})
	check(c.t, err)
	_, err = c.Client.RbacV1().RoleBindings(c.Namespace).Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: account.Name},
		RoleRef:    role,
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: account.Name, Namespace: c.Namespace}},
	}, metav1.CreateOptions{})
	check(c.t, err)

	config := c.ConfigOf(account.Name)
	if len(rules) > 0 && len(rules[0].Resources) > 0 {
		c.awaitPermission(config, rules[0])
	}
	return config
}

// ConfigOf returns the user of one of the namespace's ServiceAccounts.
func (c *Cluster) ConfigOf(serviceAccount string) *rest.Config {
	c.t.Helper()
	accounts := c.Client.CoreV1().ServiceAccounts(c.Namespace)
	token, err := accounts.CreateToken(c.t.Context(), serviceAccount, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	check(c.t, err)
	config := rest.AnonymousClientConfig(c.Config)
	config.BearerToken = token.Status.Token
	return config
}

// awaitPermission waits for the authorizer, which learns of bindings through a watch.
func (c *Cluster) awaitPermission(config *rest.Config, rule rbacv1.PolicyRule) {
	c.t.Helper()
	client, err := kubernetes.NewForConfig(config)
	check(c.t, err)
	action := &authorizationv1.ResourceAttributes{Namespace: c.Namespace, Verb: rule.Verbs[0], Group: rule.APIGroups[0], Resource: rule.Resources[0]}
	if len(rule.ResourceNames) > 0 {
		action.Name = rule.ResourceNames[0]
	}
	c.Eventually(func() bool {
		review, err := client.AuthorizationV1().SelfSubjectAccessReviews().Create(c.t.Context(),
			&authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: action}},
			metav1.CreateOptions{})
		return err == nil && review.Status.Allowed
	})
}

// Kubeconfig writes a kubeconfig for config, with the namespace as its default, and returns its path.
func (c *Cluster) Kubeconfig(config *rest.Config) string {
	c.t.Helper()
	const name = "test"
	path := filepath.Join(c.t.TempDir(), "kubeconfig")
	check(c.t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{name: {
			Server: config.Host, TLSServerName: config.ServerName, InsecureSkipTLSVerify: config.Insecure,
			CertificateAuthority: config.CAFile, CertificateAuthorityData: config.CAData,
		}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{name: {
			Token: config.BearerToken, TokenFile: config.BearerTokenFile, Exec: config.ExecProvider,
			ClientCertificate: config.CertFile, ClientCertificateData: config.CertData,
			ClientKey: config.KeyFile, ClientKeyData: config.KeyData,
		}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: c.Namespace}},
		CurrentContext: name,
	}, path))
	return path
}
