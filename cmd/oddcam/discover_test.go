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
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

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
	admitted := request.Token.Password == base64.StdEncoding.EncodeToString(sum[:]) && strings.HasPrefix(request.Token.Created, "2001-")
	_, port, _ := net.SplitHostPort(r.Host)
	profile := func(token string, width, height int) string {
		return fmt.Sprintf(`<m:Profiles token=%q><t:VideoEncoderConfiguration><t:Resolution><t:Width>%d</t:Width><t:Height>%d</t:Height>`+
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
		answer = `<GetCapabilitiesResponse><Capabilities><t:Media><t:XAddr>http://old.invalid:` + port + `/media</t:XAddr></t:Media></Capabilities></GetCapabilitiesResponse>`
	case asks("GetProfiles"):
		answer = `<m:GetProfilesResponse>` + profile("main", 2560, 1440) + profile("tiny", 176, 144) + profile("sub", 640, 360) + `</m:GetProfilesResponse>`
	default:
		answer = `<GetStreamUriResponse><MediaUri><t:Uri>rtsp://admin:s3cret@old.invalid:554/` + request.Profile + `?pw=s3cret&amp;x=${HOME}</t:Uri></MediaUri></GetStreamUriResponse>`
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
	found := succeed(t, "discover", "--username", "admin", "--probe", probes.LocalAddr().String(), "--wait", time.Second.String()).Stdout.String()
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
