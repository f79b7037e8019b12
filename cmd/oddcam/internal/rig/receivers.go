package rig

import (
	"crypto/tls"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/mail"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"
)

// A Server is a program that listens on loopback, and can be killed and started again.
type Server struct {
	Address string

	t       *testing.T
	command []string
	process *Process
}

// Start starts the server again, with what it had stored.
func (s *Server) Start() {
	s.process = StartProgram(s.t, exec.Command(s.command[0], s.command[1:]...))
	Await(s.t, s.command[0]+" to listen", func() bool {
		conn, err := net.Dial("tcp", s.Address)
		return err == nil && conn.Close() == nil
	})
}

// Kill ends the server without warning.
func (s *Server) Kill() { s.process.Stop(syscall.SIGKILL) }

// Need skips a test if a program that Debian does not have is missing.
func Need(t *testing.T, program string) {
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("needs %s, which make test installs where it can", program)
	}
}

// StartMosquitto starts an MQTT broker that retains nothing across restarts. Its config has some more lines.
func StartMosquitto(t *testing.T, settings ...string) *Server {
	s, config := &Server{Address: FreeAddress(t), t: t}, filepath.Join(t.TempDir(), "mosquitto.conf")
	host, port, _ := net.SplitHostPort(s.Address)
	lines := append([]string{"listener " + port + " " + host, "allow_anonymous true", "user root"}, settings...)
	require.NoError(t, os.WriteFile(config, []byte(strings.Join(lines, "\n")), 0o600))
	s.command = []string{"/usr/sbin/mosquitto", "-c", config}
	s.Start()
	return s
}

// StartNtfy starts an ntfy server that takes attachments, unless some more flags say otherwise.
func StartNtfy(t *testing.T, flags ...string) *Server {
	Need(t, "ntfy")
	s, dir := &Server{Address: FreeAddress(t), t: t}, t.TempDir()
	s.command = []string{
		"ntfy", "serve", "--listen-http", s.Address, "--base-url", "http://" + s.Address,
		"--visitor-request-limit-exempt-hosts", "127.0.0.1",
		"--visitor-request-limit-burst", "100000", "--cache-file", filepath.Join(dir, "cache.db"), "--attachment-cache-dir",
		filepath.Join(dir, "files"),
	}
	s.command = append(s.command, flags...)
	s.Start()
	return s
}

// A Push is what a phone gets from ntfy.
type Push struct {
	Title, Message, Click string
	Attachment            struct{ URL, Type string }
	Priority              int
	Actions               []Action
}

// An Action is a push's button.
type Action struct{ Label, Method, URL, Body string }

// Pushes returns all that an ntfy topic holds.
func Pushes(t *testing.T, topic string) (pushes []Push) {
	response, err := http.Get(topic + "/json?poll=1")
	require.NoError(t, err)
	defer response.Body.Close()
	for decoder := json.NewDecoder(response.Body); decoder.More(); {
		var p Push
		require.NoError(t, decoder.Decode(&p))
		pushes = append(pushes, p)
	}
	return pushes
}

// A Mailbox is an SMTP server that takes any mail.
type Mailbox struct {
	Address string

	mu    sync.Mutex
	mails []string
}

// StartMailbox starts one.
func StartMailbox(t *testing.T) *Mailbox {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	m := &Mailbox{Address: listener.Addr().String()}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return mailSession{m}, nil }))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return m
}

// Mails returns what has come so far.
func (m *Mailbox) Mails(t *testing.T) (mails []*mail.Message) {
	m.mu.Lock()
	texts := slices.Clone(m.mails)
	m.mu.Unlock()
	for _, text := range texts {
		parsed, err := mail.ReadMessage(strings.NewReader(text))
		require.NoError(t, err)
		mails = append(mails, parsed)
	}
	return mails
}

type mailSession struct{ *Mailbox }

func (mailSession) Reset()                               {}
func (mailSession) Logout() error                        { return nil }
func (mailSession) Mail(string, *smtp.MailOptions) error { return nil }

// Rcpt refuses nobody@ any domain.
func (mailSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	if strings.HasPrefix(to, "nobody@") {
		return &smtp.SMTPError{Code: 550, Message: "no such user"}
	}
	return nil
}

func (s mailSession) Data(r io.Reader) error {
	text, err := io.ReadAll(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mails = append(s.mails, string(text))
	return err
}

// StartCaddy runs a Caddyfile for one site, with a certificate of Caddy's own.
func StartCaddy(t *testing.T, address, site string) {
	host, _, _ := net.SplitHostPort(address)
	s, config := &Server{Address: address, t: t}, filepath.Join(t.TempDir(), "Caddyfile")
	global := "{\nadmin off\nlocal_certs\nskip_install_trust\nauto_https disable_redirects\ndefault_bind " + host + "\n}\n"
	require.NoError(t, os.WriteFile(config, []byte(global+site), 0o600))
	s.command = []string{"env", "HOME=" + t.TempDir(), "caddy", "run", "--config", config}
	s.Start()
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	Await(t, "Caddy's certificate", func() bool {
		response, err := client.Get("https://" + address)
		return err == nil && response.Body.Close() == nil
	})
}
