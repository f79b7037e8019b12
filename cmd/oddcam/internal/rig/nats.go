package rig

import (
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"
)

// NATSRole is the role of a process that must call [ServeNATS].
const NATSRole = "nats-server"

// ServeNATS runs a server on the config file that is the process's argument.
func ServeNATS() {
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
	process         *Process
}

// StartNATS starts a server with JetStream.
func StartNATS(t *testing.T) *NATS {
	n := &NATS{t: t, address: FreeAddress(t), config: filepath.Join(t.TempDir(), "nats.conf")}
	n.URL = "nats://" + n.address
	config := fmt.Sprintf("listen: %q\njetstream { store_dir: %q }\n", n.address, filepath.Dir(n.config))
	require.NoError(t, os.WriteFile(n.config, []byte(config), 0o600))
	n.Start()
	return n
}

// Start starts the server again, with what it had stored.
func (n *NATS) Start() {
	n.process = Start(n.t, NATSRole, n.config)
	Await(n.t, "NATS to listen", func() bool {
		conn, err := net.Dial("tcp", n.address)
		return err == nil && conn.Close() == nil
	})
}

// Kill ends the server without warning.
func (n *NATS) Kill() { n.process.Stop(syscall.SIGKILL) }
