// Package rig gives tests real servers to talk to, all on loopback.
package rig

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stretchr/testify/require"
)

// Patience bounds a wait for something that is bound to happen.
const Patience = 60 * time.Second

// Await waits until a condition holds.
func Await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	AwaitFor(t, Patience, what, holds)
}

// AwaitFor is [Await] for work that may take longer, since it gives way to other tests.
func AwaitFor(t *testing.T, patience time.Duration, what string, holds func() bool) {
	t.Helper()
	const shortestPause, longestPause = 10 * time.Millisecond, 200 * time.Millisecond
	for began := time.Now(); !holds(); {
		waited := time.Since(began)
		require.Less(t, waited, patience, "gave up waiting for %s", what)
		time.Sleep(min(max(waited/8, shortestPause), longestPause))
	}
}

var ports atomic.Int32

// FreeAddress returns a loopback address that no other test has been given. Its port is even, and
// below those that the system gives out by itself.
func FreeAddress(t *testing.T) string {
	for {
		address := fmt.Sprint("127.0.0.1:", 10_000+2*((os.Getpid()*500+int(ports.Add(1)))%10_000))
		// A trial listener would live on for a moment in any process that is being started.
		taken, err := net.Dial("tcp", address)
		if err != nil {
			return address
		}
		require.NoError(t, taken.Close())
	}
}

// An Output collects what a process writes.
type Output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// A Process is a program, or the test binary in another role.
type Process struct {
	*os.Process
	Stdout, Stderr Output

	exited chan struct{}
	status int
}

// RoleVariable tells TestMain which program to be.
const RoleVariable = "ODDCAM_TEST_ROLE"

// Start starts a process with some more variables. It ends with the test at the latest.
func Start(t *testing.T, role string, environment []string, args ...string) *Process {
	return StartInto(t, nil, role, environment, args...)
}

// StartInto is [Start] with standard output going to a file, unless that is nil.
func StartInto(t *testing.T, stdout *os.File, role string, environment []string, args ...string) *Process {
	command := asRole(t, role, environment, args)
	if stdout != nil {
		command.Stdout = stdout
	}
	return StartProgram(t, command)
}

func asRole(t *testing.T, role string, environment, args []string) *exec.Cmd {
	command := exec.Command(os.Args[0], args...)
	own := []string{
		RoleVariable + "=" + role, "TMPDIR=" + t.TempDir(), "XDG_STATE_HOME=" + t.TempDir(), "OPENBLAS_NUM_THREADS=1",
		"ODDCAM_NETWORK=none",
	}
	command.Env = slices.Concat(os.Environ(), own, environment)
	return command
}

// StartProgram starts a command. It ends with the test at the latest.
func StartProgram(t *testing.T, command *exec.Cmd) *Process {
	p := &Process{exited: make(chan struct{})}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL} // should the tests be killed
	command.Stdout, command.Stderr = cmp.Or[io.Writer](command.Stdout, &p.Stdout), &p.Stderr
	require.NoError(t, command.Start())
	p.Process = command.Process
	go func() {
		_ = command.Wait()
		p.status = command.ProcessState.ExitCode()
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Stop(syscall.SIGKILL)
		if t.Failed() {
			t.Logf("%v\n%.1500s\n%.9000s", command.Args, &p.Stdout, &p.Stderr)
		}
	})
	return p
}

// Yield gives a process that has just started the lowest priority, which its threads
// and children then inherit.
func (p *Process) Yield() { _ = syscall.Setpriority(syscall.PRIO_PROCESS, p.Pid, 19) }

// Status waits for the process to end, and returns its exit status.
func (p *Process) Status() int {
	<-p.exited
	return p.status
}

// Stop sends a signal, and returns the exit status.
func (p *Process) Stop(signal os.Signal) int {
	_ = p.Signal(signal)
	return p.Status()
}

// SelfSigned returns a server's config with a new certificate, which no authority vouches for.
func SelfSigned(t *testing.T) *tls.Config {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}
}

// StartInTerminal is [Start] with a terminal for standard input. What is written to keys is typed there.
func StartInTerminal(t *testing.T, role string, args ...string) (_ *Process, keys io.Writer) {
	controller, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	t.Cleanup(func() { _ = controller.Close() })
	require.NoError(t, unix.IoctlSetPointerInt(int(controller.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(controller.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	defer terminal.Close()
	command := asRole(t, role, nil, args)
	command.Stdin = terminal
	return StartProgram(t, command), controller
}

// OtherAuthority returns the PEM of an authority that has signed nothing.
func OtherAuthority(t *testing.T) string {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{IsCA: true, BasicConstraintsValid: true, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

// WriteClientCertificate writes one that is its own authority, and its key.
func WriteClientCertificate(t *testing.T) (certificate, key string) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "client"}, NotAfter: time.Now().Add(time.Hour)}
	template.NotBefore = time.Now().Add(-time.Hour)
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	write := func(kind string, data []byte) string {
		path := filepath.Join(t.TempDir(), "client.pem")
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}), 0o600))
		return path
	}
	return write("CERTIFICATE", der), write("PRIVATE KEY", secret)
}
