package main

import (
	"crypto/sha1"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
)

// serveONVIF is a camera whose clock is stuck in 2001, and which names an address that it does not have.
func serveONVIF(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var request struct {
		Token   struct{ Username, Password, Nonce, Created string } `xml:"Header>Security>UsernameToken"`
		Profile string                                              `xml:"Body>GetStreamUri>ProfileToken"`
	}
	_ = xml.Unmarshal(body, &request)
	nonce, _ := base64.StdEncoding.DecodeString(request.Token.Nonce)
	sum := sha1.Sum([]byte(string(nonce) + request.Token.Created + "s3cret"))
	admitted := request.Token.Password == base64.StdEncoding.EncodeToString(sum[:]) &&
		strings.HasPrefix(request.Token.Created, "2001-")
	_, port, _ := net.SplitHostPort(r.Host)
	profile := func(token string, width, height int) string {
		return fmt.Sprintf(
			`<m:Profiles token=%q><t:VideoEncoderConfiguration><t:Resolution><t:Width>%d</t:Width><t:Height>%d</t:Height>`+
				`</t:Resolution></t:VideoEncoderConfiguration></m:Profiles>`, token, width, height)
	}

	var answer string
	switch asks := func(operation string) bool { return strings.Contains(string(body), "<"+operation+" ") }; {
	case asks("GetSystemDateAndTime"):
		answer = `<GetSystemDateAndTimeResponse><SystemDateAndTime><t:UTCDateTime><t:Date><t:Year>2001</t:Year><t:Month>6</t:Month>` +
			`<t:Day>1</t:Day></t:Date></t:UTCDateTime></SystemDateAndTime></GetSystemDateAndTimeResponse>`
	case !admitted:
		w.WriteHeader(http.StatusBadRequest)
		answer = `<s:Fault><s:Code><s:Subcode><s:Value>ter:NotAuthorized</s:Value></s:Subcode></s:Code></s:Fault>`
	case asks("GetCapabilities"):
		answer = `<GetCapabilitiesResponse><Capabilities><t:Media><t:XAddr>http://old.invalid:` + port +
			`/media</t:XAddr></t:Media></Capabilities></GetCapabilitiesResponse>`
	case asks("GetProfiles"):
		answer = `<m:GetProfilesResponse>` + profile("main", 2560, 1440) + profile("tiny", 176, 144) +
			profile("sub", 640, 360) + `</m:GetProfilesResponse>`
	default:
		answer = `<GetStreamUriResponse><MediaUri><t:Uri>rtsp://admin:s3cret@old.invalid:554/` + request.Profile +
			`?pw=s3cret&amp;x=${HOME}</t:Uri></MediaUri></GetStreamUriResponse>`
	}
	fmt.Fprintf(w, `<s:Envelope xmlns:s="s" xmlns:m="m" xmlns:t="t"><s:Body>%s</s:Body></s:Envelope>`, answer)
}

func TestDiscoverPrintsConfigToPaste(t *testing.T) {
	device := httptest.NewServer(http.HandlerFunc(serveONVIF))
	defer device.Close()
	probes, err := net.ListenPacket("udp4", "127.0.0.1:0")
	require.NoError(t, err)
	defer probes.Close()
	go func() {
		for probe := make([]byte, 4096); ; {
			_, sender, err := probes.ReadFrom(probe)
			if err != nil {
				return
			}
			_, _ = probes.WriteTo([]byte("not XML"), sender)
			_, _ = probes.WriteTo(fmt.Appendf(nil, `<Envelope><Body><ProbeMatches><ProbeMatch><XAddrs>%s/onvif</XAddrs></ProbeMatch></ProbeMatches></Body></Envelope>`, device.URL), sender)
		}
	}()

	t.Setenv(cameraPasswordVariable, "s3cret")
	found := succeed(t, "discover", "--username", "admin", "--probe", probes.LocalAddr().String(), "--wait",
		time.Second.String()).Stdout.String()
	require.Equal(t, found, succeed(t, "discover", "--username", "admin", device.Listener.Addr().String()).Stdout.String())
	require.Regexp(t, `source: rtsp://127.0.0.1:554/sub\?pw=\$\{CAMERA_PASSWORD\}&x=%24%7BHOME\}\n +evidence_source: rtsp://127.0.0.1:554/main`, found)
	require.NotContains(t, found, "s3cret")
	pasted, err := config.Load(writeFile(t, filepath.Join(t.TempDir(), "c.yaml"), found))
	require.NoError(t, err)
	require.Len(t, pasted.Cameras, 1)

	refused := start(t, "discover", device.Listener.Addr().String())
	require.Equal(t, exitFailed, refused.Status())
	require.Contains(t, refused.Stderr.String(), "needs a login")
}

// A recorder is an ONVIF device behind a router, which takes itself to be at port 1.
type recorder struct {
	// version is that of its one media service.
	version  int
	profiles []recorderProfile
}

type recorderProfile struct {
	token, input, encoding string
	width                  int
}

func (d recorder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var request struct {
		Profile string `xml:"Body>GetStreamUri>ProfileToken"`
	}
	_ = xml.Unmarshal(body, &request)
	namespace := fmt.Sprintf("http://www.onvif.org/ver%d0/media/wsdl", d.version)
	var answer string
	switch text := string(body); {
	case strings.Contains(text, "<GetServices "):
		answer = "<GetServicesResponse><Service><Namespace>" + namespace +
			"</Namespace><XAddr>http://inside.invalid:1/media</XAddr></Service></GetServicesResponse>"
	case r.URL.Path != "/media" || !strings.Contains(text, namespace) || strings.HasPrefix(request.Profile, "dead"):
		w.WriteHeader(http.StatusInternalServerError)
	case request.Profile == "":
		answer = "<GetProfilesResponse>" + d.listing() + "</GetProfilesResponse>"
	case d.version == 1:
		answer = "<GetStreamUriResponse><MediaUri><Uri>rtsp://inside.invalid:554/" + request.Profile +
			"</Uri></MediaUri></GetStreamUriResponse>"
	default:
		answer = "<GetStreamUriResponse><Uri>rtsp://inside.invalid:554/" + request.Profile + "</Uri></GetStreamUriResponse>"
	}
	fmt.Fprintf(w, "<Envelope><Body>%s</Body></Envelope>", answer)
}

func (d recorder) listing() (all string) {
	layout := "<Profiles token=%q><VideoSourceConfiguration>%s</VideoSourceConfiguration>" +
		"<VideoEncoderConfiguration>%s</VideoEncoderConfiguration></Profiles>"
	if d.version == 2 {
		layout = "<Profiles token=%q><Configurations><VideoSource>%s</VideoSource>" +
			"<VideoEncoder>%s</VideoEncoder></Configurations></Profiles>"
	}
	for _, p := range d.profiles {
		encoder := fmt.Sprintf("<Encoding>%s</Encoding><Resolution><Width>%d</Width><Height>%d</Height></Resolution>",
			p.encoding, p.width, p.width*9/16)
		all += fmt.Sprintf(layout, p.token, "<SourceToken>"+p.input+"</SourceToken>", encoder)
	}
	return all
}

// discovered returns each camera's source and evidence source, by its number.
func (d recorder) discovered(t *testing.T, args ...string) (sources map[string]string, remarks string) {
	device := httptest.NewServer(d)
	defer device.Close()
	p := succeed(t, append([]string{"discover", device.Listener.Addr().String()}, args...)...)
	var printed struct{ Cameras map[string]discovered }
	require.NoError(t, yaml.Unmarshal([]byte(p.Stdout.String()), &printed))
	sources = map[string]string{}
	for id, c := range printed.Cameras {
		both := strings.TrimSpace(c.Source + " " + c.EvidenceSource)
		sources[id[strings.LastIndex(id, "-")+1:]] = strings.ReplaceAll(both, "rtsp://127.0.0.1:", "")
	}
	return sources, p.Stderr.String()
}

func TestDiscoverListsEveryChannelThatAnswers(t *testing.T) {
	t.Parallel()
	d, want := recorder{version: 1}, map[string]string{}
	for channel := range 16 {
		n := strconv.Itoa(channel + 1)
		if n == "3" {
			d.profiles = append(d.profiles, recorderProfile{"dead3", n, "H264", 1920})
			continue
		}
		d.profiles = append(d.profiles, recorderProfile{"main" + n, n, "H264", 1920},
			recorderProfile{"sub" + n, n, "H264", 640})
		want[n] = "8554/sub" + n + " 8554/main" + n
	}
	found, remarks := d.discovered(t, "--rtsp-port", "8554")
	require.Equal(t, want, found)
	require.Contains(t, remarks, `profile "dead3" is left out`)
	require.NotContains(t, remarks, "forwarded")
}

func TestDiscoverChoosesStreamsThatMakeEvidence(t *testing.T) {
	t.Parallel()
	for version := 1; version <= 2; version++ {
		found, remarks := recorder{version, []recorderProfile{
			{"hevc", "a", "H265", 2560}, {"sub", "a", "H265", 640},
			{"jpeg", "b", "JPEG", 3840}, {"main", "b", "H264", 1920}, {"sub", "b", "H264", 640},
			{"jpeg", "c", "JPEG", 1920}, {"small", "c", "JPEG", 640},
			{"undescribed", "d", "", 0}, {"sub", "d", "H264", 704},
			{"main", "e", "", 0}, {"sub", "e", "", 0},
			{"sound", "", "", 0},
		}}.discovered(t)
		require.Equal(t, map[string]string{
			"1": "554/sub 554/hevc", "2": "554/sub 554/main", "3": "554/small",
			"4": "554/sub 554/undescribed", "5": "554/sub 554/main",
		}, found)
		require.Contains(t, remarks, "--rtsp-port")
	}
}
