package config

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"strings"

	"github.com/oddcam/oddcam/stream/bus"
	"github.com/oddcam/oddcam/stream/fleet"
	"github.com/oddcam/oddcam/stream/web"
)

// A Service holds the settings that a reload cannot change.
type Service struct {
	NATS       bus.Remote
	NATSListen string
	Hub        bus.Hub
	// Worker is nil outside a fleet.
	Worker   *fleet.Options
	Evidence bus.Retention
	// Listen is the page's address, or empty for none.
	Listen, Token string
	AllowHosts    []string
	State         string
}

// camerasPerCore is a little less than a core carries at 720p.
const camerasPerCore = 6

// DefaultWorker returns the options that suit this machine.
func DefaultWorker() fleet.Options {
	host, _ := os.Hostname()
	name, _, _ := strings.Cut(host, ".")
	return fleet.Options{Name: cmp.Or(name, "worker"), Capacity: min(camerasPerCore*runtime.GOMAXPROCS(0), fleet.MaxCapacity)}
}

// Validate reports settings that do not go together.
func (s Service) Validate() error {
	switch {
	case s.Hub.URL != "" && s.NATS.URL != "":
		return errors.New("only the embedded NATS server can join a hub, so give a hub or a NATS URL")
	case s.Worker != nil && s.NATS.URL == "":
		return errors.New("a worker needs the URL of the fleet's NATS servers")
	case s.Worker != nil:
		return s.Worker.Validate()
	}
	return nil
}

func (doc *document) service() (Service, error) {
	n, dir := doc.NATS, doc.dir
	s := Service{
		NATS: bus.Remote{
			URL: n.URL.value, Token: n.Token.value, Credentials: within(dir, n.Credentials.value),
			CA: within(dir, n.CA.value), Cert: within(dir, n.Cert.value), Key: within(dir, n.Key.value),
		},
		NATSListen: cmp.Or(n.Listen.value, bus.DefaultAddress), Evidence: bus.DefaultRetention(),
		Listen: web.DefaultAddress, Token: doc.Token.value, State: within(dir, doc.State.value),
	}
	s.Hub = bus.Hub{URL: n.Hub.value, Domain: cmp.Or(n.HubDomain.value, bus.DefaultHubDomain)}
	if f, usual := doc.Fleet, DefaultWorker(); f.Join.value {
		s.Worker = &fleet.Options{Name: cmp.Or(f.Worker.value, usual.Name), Capacity: cmp.Or(int(f.Capacity.value), usual.Capacity)}
	}
	if doc.Listen != nil {
		s.Listen = doc.Listen.value
	}
	for _, host := range doc.AllowHosts {
		s.AllowHosts = append(s.AllowHosts, host.value)
	}
	if age := doc.Evidence.MaxAge; age != nil {
		if s.Evidence.Age = age.value; s.Evidence.Validate() != nil {
			return s, atLine(age.line, s.Evidence.Validate())
		}
	}
	if size := doc.Evidence.MaxMiB; size != nil {
		s.Evidence.MiB = size.value
		return s, atLine(size.line, s.Evidence.Validate())
	}
	return s, nil
}
