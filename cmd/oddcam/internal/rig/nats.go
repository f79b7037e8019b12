package rig

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
)

// NATSRole is the role of a process that must call [ServeNATS].
const NATSRole = "nats-server"

// ServeNATS runs a server on the config file that is the process's argument: the program
// that ODDCAM_NATS_SERVER names, or else the embedded one.
func ServeNATS() {
	if path := os.Getenv("ODDCAM_NATS_SERVER"); path != "" {
		log.Fatal(syscall.Exec(path, []string{path, "-c", os.Args[1]}, os.Environ()))
	}
	options, err := server.ProcessConfigFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	s, err := server.NewServer(options)
	if err != nil {
		log.Fatal(err)
	}
	s.Start()
	s.WaitForShutdown()
}

// A NATS is a server in a process of its own, so that it can be killed.
type NATS struct {
	URL string

	t               *testing.T
	address, config string
	environment     []string
	process         *Process
}

// StartNATS starts a server with JetStream.
func StartNATS(t *testing.T) *NATS { return startNATS(t, "") }

// StartCluster starts three, and returns them with their URLs joined by commas.
func StartCluster(t *testing.T) (servers []*NATS, urls string) {
	routes := []string{FreeAddress(t), FreeAddress(t), FreeAddress(t)}
	for i, route := range routes {
		servers = append(servers, startNATS(t, fmt.Sprintf(
			"server_name: n%d\ncluster { name: test, listen: %q, routes: ['nats://%s'] }\n", i, route,
			strings.Join(routes, "', 'nats://"))))
	}
	urls = servers[0].URL + "," + servers[1].URL + "," + servers[2].URL
	conn, err := nats.Connect(urls)
	require.NoError(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	Await(t, "the cluster to place three copies", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := js.CreateStream(ctx, jetstream.StreamConfig{Name: "probe", Replicas: 3})
		return err == nil
	})
	require.NoError(t, js.DeleteStream(t.Context(), "probe"))
	return servers, urls
}

func startNATS(t *testing.T, more string) *NATS {
	address := FreeAddress(t)
	return StartNATSFrom(t, address, fmt.Sprintf("listen: %q\njetstream { store_dir: %q }\n", address, t.TempDir())+more)
}

// StartNATSFrom starts a server with the text of a config, which has it listen on address.
func StartNATSFrom(t *testing.T, address, config string, environment ...string) *NATS {
	n := &NATS{
		URL: "nats://" + address, t: t, address: address, config: filepath.Join(t.TempDir(), "nats.conf"),
		environment: environment,
	}
	require.NoError(t, os.WriteFile(n.config, []byte(config), 0o600))
	n.Start()
	return n
}

// Start starts the server again, with what it had stored.
func (n *NATS) Start() {
	n.process = Start(n.t, NATSRole, n.environment, n.config)
	Await(n.t, "NATS to listen", func() bool {
		conn, err := net.Dial("tcp", n.address)
		return err == nil && conn.Close() == nil
	})
}

// Pid returns the ID of its process.
func (n *NATS) Pid() int { return n.process.Pid }

// Kill ends the server without warning.
func (n *NATS) Kill() { n.process.Stop(syscall.SIGKILL) }
