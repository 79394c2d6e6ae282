package render

import (
	"path"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/windlass-operator/windlass/internal/engine/dialect"
	"github.com/windlass-operator/windlass/internal/naming"
)

// dataPathEnv records a path.data of the user's in the template, where DataClaim and Ephemeral can see it.
const dataPathEnv = "ENGINE_DATA_PATH"

// MainContainer returns the container that runs the engine, or nil.
func MainContainer(pod *corev1.PodSpec) *corev1.Container {
	return containerOf(pod, dialect.Elasticsearch, dialect.OpenSearch)
}

// Elsewhere tells ECK's templates and Pods from ours.
func Elsewhere(pod metav1.ObjectMeta) bool { return pod.Annotations[naming.RenderedAnnotation] == "" }

// Unclaimed reports whether a workload has a template of ECK's that we have yet to take over.
// ECK keeps our annotations when it takes a resource back, but replaces the template.
func Unclaimed(workload metav1.Object, template metav1.ObjectMeta) bool {
	annotations := workload.GetAnnotations()
	return annotations[naming.InputsAnnotation] == "" || annotations[naming.RenderingAnnotation] != "" && Elsewhere(template)
}

// Container finds a container by name, or nil.
func Container(pod *corev1.PodSpec, name string) *corev1.Container {
	if i := indexOfContainer(pod.Containers, name); i >= 0 {
		return &pod.Containers[i]
	}
	return nil
}

// userMain finds the engine's container in a podTemplate, where "elasticsearch" names it for either engine.
func (c *Cluster) userMain(pod *corev1.PodSpec) *corev1.Container {
	return containerOf(pod, dialect.Elasticsearch, c.engine)
}

func containerOf(pod *corev1.PodSpec, engines ...dialect.Engine) *corev1.Container {
	for _, engine := range engines {
		if i := indexOfContainer(pod.Containers, engine.Traits().Program); i >= 0 {
			return &pod.Containers[i]
		}
	}
	return nil
}

// DataClaim names the claim template that holds the nodes' data. It reports false if none does.
func DataClaim(set *appsv1.StatefulSet) (name string, ok bool) {
	name = dataVolume(&set.Spec.Template.Spec)
	if claimNamed(set.Spec.VolumeClaimTemplates, name) == nil {
		return "", false
	}
	return name, true
}

// Ephemeral reports whether a node's data dies with its Pod. It takes a Pod's spec or a template's.
func Ephemeral(pod *corev1.PodSpec) bool {
	name := dataVolume(pod)
	return name == "" || slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool {
		// The API server takes a volume with no source for an emptyDir.
		return v.Name == name && (v.EmptyDir != nil || v.Ephemeral != nil || v.CSI != nil || v.VolumeSource == corev1.VolumeSource{})
	})
}

// dataVolume names the volume that is mounted at the data directory or nearest above it. It is empty
// if the data is in the container's own layer.
func dataVolume(pod *corev1.PodSpec) string {
	main := MainContainer(pod)
	if main == nil {
		return ""
	}
	data := "/usr/share/" + main.Name + "/data"
	for _, variable := range main.Env {
		if variable.Name == dataPathEnv {
			data = variable.Value
		}
	}
	var name, nearest string
	for _, mount := range main.VolumeMounts {
		if at := path.Clean(mount.MountPath); within(data, at) && len(at) > len(nearest) {
			name, nearest = mount.Name, at
		}
	}
	return name
}

func within(file, directory string) bool {
	rest, found := strings.CutPrefix(path.Clean(file), directory)
	return found && (rest == "" || rest[0] == '/')
}

func indexOfContainer(containers []corev1.Container, name string) int {
	return slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == name })
}

func claimNamed(claims []corev1.PersistentVolumeClaim, name string) *corev1.PersistentVolumeClaim {
	for i := range claims {
		if claims[i].Name == name {
			return &claims[i]
		}
	}
	return nil
}
