package onvif

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha1"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/icholy/digest"
)

const (
	requestTimeout = 5 * time.Second
	maxAnswer      = 8 << 20

	deviceNamespace = "http://www.onvif.org/ver10/device/wsdl"
)

// ErrLogin means that a device wants a login, or another one.
var ErrLogin = errors.New("it needs a login, or refuses this one")

// A Login may be empty.
type Login struct{ Username, Password string }

// DeviceURL returns the usual URL of the device service at a host, or the address itself if it is a URL.
func DeviceURL(address string) string {
	if strings.Contains(address, "://") {
		return address
	}
	return "http://" + address + "/onvif/device_service"
}

type client struct {
	login Login
	// skew is how far the device's clock is ahead. A login's time must be near its own.
	skew time.Duration
}

// readClock sets the skew, if the device tells its time.
func (c *client) readClock(ctx context.Context, device string) {
	var answer struct {
		UTC struct {
			Date struct{ Year, Month, Day int }
			Time struct{ Hour, Minute, Second int }
		} `xml:"Body>GetSystemDateAndTimeResponse>SystemDateAndTime>UTCDateTime"`
	}
	err := c.call(ctx, device, deviceNamespace, "GetSystemDateAndTime", "", &answer)
	if d, t := answer.UTC.Date, answer.UTC.Time; err == nil && d.Year > 0 {
		c.skew = time.Until(time.Date(d.Year, time.Month(d.Month), d.Day, t.Hour, t.Minute, t.Second, 0, time.UTC))
	}
}

// call makes one SOAP request. Devices take a login in its header, or by HTTP digest.
func (c *client) call(ctx context.Context, service, namespace, operation, arguments string, answer any) error {
	body := fmt.Sprintf(
		`<?xml version="1.0" encoding="UTF-8"?><s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope">`+
			`<s:Header>%s</s:Header><s:Body><%s xmlns="%s">%s</%[2]s></s:Body></s:Envelope>`, c.security(), operation,
		namespace, arguments)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, service, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", fmt.Sprintf(`application/soap+xml; charset=utf-8; action="%s/%s"`, namespace,
		operation))
	web := http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error {
		return http.ErrUseLastResponse
	}}
	if c.login.Username != "" {
		web.Transport = &digest.Transport{Username: c.login.Username, Password: c.login.Password}
	}
	response, err := web.Do(request)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	switch {
	case err != nil:
		return err
	case response.StatusCode == http.StatusUnauthorized || bytes.Contains(text, []byte("NotAuthorized")):
		return ErrLogin
	case response.StatusCode != http.StatusOK || xml.Unmarshal(text, answer) != nil:
		return fmt.Errorf("it does not answer %s as an ONVIF device would (HTTP %d)", operation, response.StatusCode)
	}
	return nil
}

// security returns a WS-Security UsernameToken, which has a digest in place of the password.
func (c *client) security() string {
	if c.login.Username == "" {
		return ""
	}
	const oasis = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-"
	nonce, created := rand.Text(), time.Now().Add(c.skew).UTC().Format(time.RFC3339)
	sum := sha1.Sum([]byte(nonce + created + c.login.Password))
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf(`<Security xmlns="%swssecurity-secext-1.0.xsd"><UsernameToken><Username>%s</Username>`+
		`<Password Type="%[1]susername-token-profile-1.0#PasswordDigest">%[3]s</Password>`+
		`<Nonce EncodingType="%[1]ssoap-message-security-1.0#Base64Binary">%[4]s</Nonce>`+
		`<Created xmlns="%[1]swssecurity-utility-1.0.xsd">%[5]s</Created></UsernameToken></Security>`,
		oasis, html.EscapeString(c.login.Username), encode(sum[:]), encode([]byte(nonce)), created)
}
