package api

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	commonv1 "github.com/windlass-operator/windlass/api/common/v1"
	esv1 "github.com/windlass-operator/windlass/api/elasticsearch/v1"
	windlassv1 "github.com/windlass-operator/windlass/api/windlass/v1"
)

// Unmanaged lists ECK's kinds that Windlass does not act on.
var Unmanaged = []schema.GroupVersionKind{
	{Group: "autoscaling.k8s.elastic.co", Version: "v1alpha1", Kind: "ElasticsearchAutoscaler"},
	{Group: "autoops.k8s.elastic.co", Version: "v1alpha1", Kind: "AutoOpsAgentPolicy"},
}

// KindOf gives the kind of a cluster or a product. A typed object that was read from a server does not say.
func KindOf(resource runtime.Object) commonv1.Kind {
	if cluster, ok := resource.(esv1.Cluster); ok {
		return commonv1.Kind(cluster.Engine())
	}
	return resource.(commonv1.Product).Parts().Kind
}

// Served says where a kind of cluster or product is served, and gives an empty resource of it.
func Served(kind commonv1.Kind) (schema.GroupVersionResource, runtime.Object) {
	version := StoredAs(kind).GroupVersion()
	if product, ok := Product(kind); ok {
		return version.WithResource(product.Resource), product.New()
	}
	if kind == commonv1.OpenSearch {
		return version.WithResource("opensearches"), &windlassv1.OpenSearch{}
	}
	return version.WithResource("elasticsearches"), &esv1.Elasticsearch{}
}

// StoredAs is a kind of cluster or product, at its stored version.
func StoredAs(kind commonv1.Kind) schema.GroupVersionKind {
	if product, ok := Product(kind); ok {
		return product.GroupVersionKind()
	}
	if kind == commonv1.OpenSearch {
		return windlassv1.GroupVersion.WithKind(string(kind))
	}
	return esv1.GroupVersion.WithKind(string(kind))
}

// Resource is a cluster or a product.
type Resource interface {
	metav1.Object
	runtime.Object
}

// New returns an empty resource of a kind of cluster or product.
func New(kind commonv1.Kind) Resource {
	_, resource := Served(kind)
	return resource.(Resource)
}

// NewList returns an empty list of a kind of cluster or product.
func NewList(kind commonv1.Kind) List {
	if product, ok := Product(kind); ok {
		return product.NewList()
	}
	if kind == commonv1.OpenSearch {
		return &windlassv1.OpenSearchList{}
	}
	return &esv1.ElasticsearchList{}
}

// Kinds lists the kinds of cluster and of product.
func Kinds() []commonv1.Kind {
	kinds := []commonv1.Kind{commonv1.Elasticsearch, commonv1.OpenSearch}
	for _, product := range products {
		kinds = append(kinds, product.Kind)
	}
	return kinds
}

var shortNames = map[commonv1.Kind]string{
	commonv1.Elasticsearch: "es", commonv1.OpenSearch: "os", commonv1.Agent: "agent", commonv1.ApmServer: "apm", commonv1.Beat: "beat",
	commonv1.ElasticMapsServer: "ems", commonv1.EnterpriseSearch: "ent", commonv1.Kibana: "kb", commonv1.Logstash: "ls",
	commonv1.OpenSearchDashboards: "osd", commonv1.PackageRegistry: "epr",
}

// ShortName is the abbreviation that kubectl takes for a kind of cluster or product.
func ShortName(kind commonv1.Kind) string { return shortNames[kind] }
