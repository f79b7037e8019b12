package config

import (
	"cmp"

	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/fleet"
	"github.com/oddcam/oddcam/stream/service"
)

func (doc *document) settings() (service.Settings, error) {
	n, dir := doc.NATS, doc.dir
	s := service.Settings{
		NATS: bus.Remote{
			URL: n.URL.value, Token: string(n.Token.value), Credentials: within(dir, n.Credentials.value),
			CA: within(dir, n.CA.value), Cert: within(dir, n.Cert.value), Key: within(dir, n.Key.value),
		},
		NATSListen: cmp.Or(n.Listen.value, bus.DefaultAddress), Evidence: bus.DefaultRetention(),
		Listen: service.DefaultListen, Token: string(doc.Token.value), State: within(dir, doc.State.value),
		PublicURL: doc.PublicURL.value, Embedders: doc.Embed,
	}
	s.Hub = bus.Hub{URL: n.Hub.value, Domain: cmp.Or(n.HubDomain.value, bus.DefaultHubDomain)}
	f, usual := doc.Fleet, fleet.DefaultOptions()
	if f.Join.value {
		s.Worker = &fleet.Options{Name: cmp.Or(f.Worker.value, usual.Name), Capacity: cmp.Or(int(f.Capacity.value), usual.Capacity)}
	}
	if doc.Listen != nil {
		s.Listen = doc.Listen.value
	}
	for _, host := range doc.AllowHosts {
		s.AllowHosts = append(s.AllowHosts, host.value)
	}
	if age := doc.Evidence.MaxAge; age != nil {
		s.Evidence.Age = age.value
		if s.Evidence.Validate() != nil {
			return s, atLine(age.line, s.Evidence.Validate())
		}
	}
	if size := doc.Evidence.MaxMiB; size != nil {
		s.Evidence.MiB = size.value
		return s, atLine(size.line, s.Evidence.Validate())
	}
	return s, nil
}

// allowlist returns nil if the section has no list.
func (f fleetSection) allowlist() (Allowlist, error) {
	if f.Variables == nil {
		return nil, nil
	}
	names := Allowlist{}
	for _, name := range *f.Variables {
		names = append(names, name.value)
		if err := names.Validate(); err != nil {
			return nil, atLine(name.line, err)
		}
	}
	return names, nil
}
