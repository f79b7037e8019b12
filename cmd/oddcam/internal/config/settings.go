package config

import (
	"cmp"
	"strings"

	"github.com/oddcam/oddcam/stream/service"
	"github.com/oddcam/oddcam/stream/subscribe"
)

func (doc *document) settings() (service.Settings, error) {
	n, dir := doc.NATS, doc.dir
	s := service.DefaultSettings()
	s.NATS = subscribe.Remote{
		URL: n.URL.value, Token: string(n.Token.value), Credentials: within(dir, n.Credentials.value),
		CA: within(dir, n.CA.value), Cert: within(dir, n.Cert.value), Key: within(dir, n.Key.value),
	}
	s.NATSListen = cmp.Or(n.Listen.value, s.NATSListen)
	s.Hub, s.HubDomain = n.Hub.value, cmp.Or(n.HubDomain.value, s.HubDomain)
	s.Token, s.State = string(doc.Token.value), within(dir, doc.State.value)
	s.Heartbeat = strings.TrimSpace(doc.Heartbeat.value)
	s.PublicURL, s.Embedders = doc.PublicURL.value, doc.Embed
	if f, usual := doc.Fleet, service.DefaultWorker(); f.Join.value {
		s.Worker = &service.Worker{
			Name: cmp.Or(f.Worker.value, usual.Name), Capacity: cmp.Or(int(f.Capacity.value), usual.Capacity),
		}
	}
	if doc.Listen != nil {
		s.Listen = doc.Listen.value
	}
	for _, host := range doc.AllowHosts {
		s.AllowHosts = append(s.AllowHosts, host.value)
	}
	checkEvidence := func() error {
		return service.Settings{EvidenceAge: s.EvidenceAge, EvidenceMiB: s.EvidenceMiB}.Validate()
	}
	if age := doc.Evidence.MaxAge; age != nil {
		s.EvidenceAge = age.value
		if err := checkEvidence(); err != nil {
			return s, atLine(age.line, err)
		}
	}
	if size := doc.Evidence.MaxMiB; size != nil {
		s.EvidenceMiB = size.value
		return s, atLine(size.line, checkEvidence())
	}
	return s, nil
}

func (f fleetSection) allowlist() (Allowlist, error) {
	var names Allowlist
	for _, name := range f.Variables {
		names = append(names, name.value)
		if err := names.Validate(); err != nil {
			return nil, atLine(name.line, err)
		}
	}
	return names, nil
}
