package main

import (
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/stream/alert"
)

func TestAnotherCertificateGetsNoPassword(t *testing.T) {
	t.Parallel()
	var shown atomic.Pointer[tls.Config]
	changing := &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		return shown.Load(), nil
	}}
	shown.Store(rig.SelfSigned(t))
	var requests atomic.Int64
	pictures := stills()
	web := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		pictures.ServeHTTP(w, r)
	}))
	web.TLS, web.Config.ErrorLog = changing, log.New(io.Discard, "", 0)
	web.StartTLS()
	t.Cleanup(web.Close)
	camera := rig.StartRTSPWith(t, rig.Encode(t, walkClip, "null"), rig.RTSPOptions{
		User: "admin", Password: "s3cret", TLS: changing,
	})
	path := filepath.Join(t.TempDir(), "c.yaml")
	configure := func(more string) string {
		return writeFile(t, path, fmt.Sprintf(`state: state
cameras:
  rtsp: {source: %q, username: admin, password: s3cret, %[3]s}
  web: {source: %[2]q, username: admin, password: s3cret, %[3]s}`, camera.URL(), web.URL+"/snapshot.jpg", more))
	}
	p := startRun(t, "--config", configure(""))
	p.awaitStates("rtsp", "learning")
	p.awaitStates("web", "learning")
	require.Zero(t, p.Stop(syscall.SIGTERM))

	shown.Store(rig.SelfSigned(t))
	remedy := fmt.Sprintf("fingerprint: %x", sha256.Sum256(shown.Load().Certificates[0].Certificate[0]))
	require.Equal(t, exitFailed, start(t, "check", path).Status())
	before := requests.Load()
	p = startRun(t, "--config", path)
	p.awaitStates("rtsp", "offline")
	p.awaitStates("web", "offline")
	for _, m := range p.messages() {
		require.Contains(t, m.Status.Detail, remedy)
	}
	require.Equal(t, []int64{1, before}, []int64{camera.Plays.Load(), requests.Load()})

	configure(remedy)
	require.NoError(t, p.Signal(syscall.SIGHUP))
	p.awaitStates("rtsp", "offline", "learning")
	p.awaitStates("web", "offline", "learning")
}

func TestACertificateThatWasVouchedForCannotTurnIntoOneThatIsNot(t *testing.T) {
	t.Parallel()
	web, dir := httptest.NewTLSServer(stills()), t.TempDir()
	t.Cleanup(web.Close)
	authority, _ := writeCertificate(t, dir)
	config := writeFile(t, filepath.Join(dir, "c.yaml"),
		fmt.Sprintf("state: state\ncameras: {gate: {source: %q, username: admin, password: s3cret}}",
			web.URL+"/snapshot.jpg"))
	require.Zero(t, startWith(t, []string{"SSL_CERT_FILE=" + authority}, "check", config).Status())
	unvouched := start(t, "check", config)
	require.Equal(t, exitFailed, unvouched.Status())
	require.Contains(t, unvouched.Stdout.String(), "another certificate")
}

func TestAWorkerWithNoListLendsNoVariable(t *testing.T) {
	t.Parallel()
	server := rig.StartNATS(t)
	succeed(t, "cameras", "add", "--nats", server.URL, "gate", "http://"+rig.FreeAddress(t)+"/${PRIVATE}")
	worker := startRunWith(t, []string{"PRIVATE=s3cret"}, "--fleet", "--nats", server.URL)
	require.Contains(t, worker.awaitMessage(alert.CameraStatus).Status.Detail, "${PRIVATE} is not among the variables")
}

func TestNoChildInheritsASecret(t *testing.T) {
	t.Parallel()
	dir, camera := t.TempDir(), rig.StartRTSP(t, rig.Encode(t, walkClip, "null"), "admin", "s3cret")
	configure := func(more string) string {
		return writeFile(t, filepath.Join(dir, "c.yaml"), fmt.Sprintf(`
notify: [{type: command, command: [sh, -c, "env > $0.part; mv $0.part $0", %q]}]
cameras: {gate: {source: %q, username: admin, password: "${GATE}", %s}}`, dir+"/environment", camera.URL(), more))
	}
	p := startRunWith(t, []string{"GATE=s3cret", "LATER=5s", "ODDCAM_TOKEN=s3cret", "HARMLESS=1"}, "--config",
		configure("warmup: 1h"))
	p.awaitStates("gate", "learning")
	require.NotEmpty(t, p.children())
	for _, id := range p.children() {
		require.NotRegexp(t, "s3cret|HARMLESS", readFile(t, fmt.Sprintf("/proc/%d/environ", id)))
	}

	configure(`armed: true, timeout: "${LATER}"`)
	require.NoError(t, p.Signal(syscall.SIGHUP))
	rig.Await(t, "the command", func() bool { return len(glob(t, dir, "environment")) > 0 })
	inherited := readFile(t, dir+"/environment")
	require.Contains(t, inherited, "HARMLESS=1")
	require.NotRegexp(t, "s3cret|LATER", inherited)
}

func TestAPasswordComesFromAVariableOrAPrompt(t *testing.T) {
	t.Parallel()
	const password = "s3cret@/${X}"
	camera := rig.StartRTSP(t, rig.Encode(t, walkClip, "null"), "admin", password)
	source := "rtsp://admin@" + camera.Address + "/stream"
	startRunWith(t, []string{"CAMERA_PASSWORD=" + password}, source).awaitStates("camera", "learning")

	asking, keys := rig.StartInTerminal(t, "oddcam", "run", source, "--json", "--nats-listen",
		"127.0.0.1:0", "--listen", "")
	p := process{asking, t}
	p.awaitLog("Password for admin")
	_, err := fmt.Fprintln(keys, password)
	require.NoError(t, err)
	p.awaitStates("camera", "learning")
}

func TestAURLsSecretsShowNeitherInTheLogNorInTheCommandLine(t *testing.T) {
	t.Parallel()
	nowhere := rig.FreeAddress(t)
	server := "nats://" + nowhere + "/?token=s3cret"
	p := startRun(t, "rtsp://admin:s3cret@"+nowhere+"/s3cret", "--nats", server, "--webhook=http://"+nowhere+"/s3cret")
	p.awaitLog("publishing")
	failed := start(t, "watch", "--nats", server)
	require.Equal(t, exitFailed, failed.Status())
	for _, shown := range []string{
		p.Stderr.String(), failed.Stderr.String(), readFile(t, fmt.Sprintf("/proc/%d/cmdline", p.Pid)),
	} {
		require.Contains(t, shown, nowhere)
		require.NotContains(t, shown, "s3cret")
	}
}
