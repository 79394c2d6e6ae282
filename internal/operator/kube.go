package operator

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

func (c *config) restConfig() (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = c.kubeconfig
	kube, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("find a Kubernetes cluster (see --kubeconfig): %w", err)
	}
	kube.UserAgent = "windlass"
	kube.DisableCompression = true // Beside the API server it costs both ends more than it saves.
	kube.QPS = -1                  // The API server's priority and fairness is the limit.
	if c.kubeQPS > 0 {
		kube.QPS, kube.Burst = c.kubeQPS, max(1, int(2*c.kubeQPS))
	}
	// rest.Config.Timeout would cut every watch short too.
	kube.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return timeLimit{&http.Client{
			Transport: next, Timeout: c.kubeTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}}
	})
	return kube, nil
}

// timeLimit applies its client's time limit to everything but watches.
type timeLimit struct{ client *http.Client }

func (t timeLimit) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Query().Get("watch") == "true" {
		return t.client.Transport.RoundTrip(request)
	}
	return t.client.Do(request)
}

// defaultSecurityContext is false on OpenShift, which assigns each namespace its own users and groups.
func (c *config) defaultSecurityContext(kube *rest.Config) (bool, error) {
	if c.securityContext != autoDetect {
		return strconv.ParseBool(c.securityContext)
	}
	client, err := discovery.NewDiscoveryClientForConfig(kube)
	if err != nil {
		return false, err
	}
	groups, err := client.ServerGroups()
	if err != nil {
		return false, fmt.Errorf("list the API groups of %s: %w", kube.Host, err)
	}
	return !slices.ContainsFunc(groups.Groups, func(g metav1.APIGroup) bool { return g.Name == "security.openshift.io" }), nil
}
