package render

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	esv1 "github.com/windlass-operator/windlass/api/elasticsearch/v1"
	"github.com/windlass-operator/windlass/internal/engine/dialect"
	"github.com/windlass-operator/windlass/internal/settings"
)

// restartInputs is everything that the user controls and that takes a restart to change.
// Its encoding is a contract between releases: a new field must be zero for every spec that does not use it.
type restartInputs struct {
	Version           string                  `json:"version"`
	Settings          map[string][]string     `json:"settings"`
	Template          *corev1.PodTemplateSpec `json:"template"`
	NoResources       bool                    `json:"noResources"`
	Claims            []string                `json:"claims"`
	Unsecured         bool                    `json:"unsecured"`
	PlainHTTP         bool                    `json:"plainHTTP"`
	OwnTransportCerts bool                    `json:"ownTransportCerts"`
	ZoneKey           string                  `json:"zoneKey"`
	Spread            bool                    `json:"spread"`
	Zones             []string                `json:"zones"`
	HostLabels        []string                `json:"hostLabels"`
	SecureSettings    string                  `json:"secureSettings"`
	RestartTrigger    string                  `json:"restartTrigger"`
	Sidecars          map[string]string       `json:"sidecars"`
	Certificates      string                  `json:"certificates"`
	ClientCerts       bool                    `json:"clientCerts"`
	RemoteServer      bool                    `json:"remoteServer"`
	RemoteKeys        bool                    `json:"remoteKeys"`
	RemoteNodes       []string                `json:"remoteNodes"`
}

// Fingerprint changes when the set's Pods must restart, and only then. It does not depend on how the spec is
// spelled, on our defaults and scripts, or on the release of the operator or its libraries.
func (c *Cluster) Fingerprint(set *esv1.NodeSet, in Inputs) string {
	return Digest(c.restartInputs(set, in))
}

func (c *Cluster) restartInputs(set *esv1.NodeSet, in Inputs) restartInputs {
	template := c.userTemplate(set, in.Release)
	main := MainContainer(&template.Spec)
	inputs := restartInputs{
		Version:           in.Release.Version.String(),
		Settings:          asEngineReads(c.sets[set.Name].settings),
		Template:          template,
		NoResources:       DeclinesResources(main),
		Unsecured:         !c.resource.Secured(),
		PlainHTTP:         !c.httpTLS(),
		OwnTransportCerts: c.resource.Secured() && !c.spec.Transport.TLS.SelfSignedEnabled(),
		ClientCerts:       c.clientCerts && c.spec.HTTP.TLS.Client.Authentication,
		ZoneKey:           c.zoneKey(),
		Spread:            set.ZoneAwareness != nil,
		Zones:             zonesOf(set),
		HostLabels:        c.HostLabels(),
		SecureSettings:    in.SecureSettingsHash,
		RestartTrigger:    in.RestartTrigger,
		Sidecars:          SidecarInputs(in.Sidecars, in.Release.Version),
		RemoteServer:      c.spec.RemoteClusterServer.Enabled,
		RemoteKeys:        c.usesRemoteKeys(),
		RemoteNodes:       c.remoteSubjects(in),
	}
	if !c.engine.Has(dialect.CertificateReload, in.Release.Version) {
		inputs.Certificates = in.Certificates
	}
	// A claim's name decides what is mounted. Its size and class are not the Pod's concern.
	for _, claim := range c.Claims(set) {
		inputs.Claims = append(inputs.Claims, claim.Name)
	}
	slices.Sort(inputs.Claims)
	return inputs
}

// asEngineReads makes every value text, as the engines do, so that true and "true" are one value.
func asEngineReads(flat settings.Flat) map[string][]string {
	read := map[string][]string{}
	for key := range flat {
		text, plain := flat.Text(key)
		items, given := flat.List(key)
		switch {
		case !given:
			read[key] = []string{"null"}
		case key == settings.RolesKey:
			read[key] = slices.Sorted(slices.Values(items))
		case plain:
			read[key] = []string{"text", text}
		default:
			read[key] = append([]string{"list"}, items...)
		}
	}
	return read
}
