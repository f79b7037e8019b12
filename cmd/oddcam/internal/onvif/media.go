package onvif

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

const (
	// A recorder of 128 channels has three profiles for each.
	maxProfiles = 384
	// askedAtOnce keeps a few dead channels from holding up the rest.
	askedAtOnce = 4

	media1 = "http://www.onvif.org/ver10/media/wsdl"
	media2 = "http://www.onvif.org/ver20/media/wsdl"
)

// A Stream is one of a device's profiles.
type Stream struct {
	// Profile is the device's name for it. Input names the lens or channel, of which a recorder has several.
	Profile, Input string
	// Encoding, such as H264 or JPEG, and Pixels are zero if the device does not tell.
	Encoding string
	Pixels   int
	// URL is of RTSP. It is empty if the device would not give one, and Err says why.
	URL string
	Err error
}

// A service is a device's media service, of either version.
type service struct {
	Namespace string
	Address   string `xml:"XAddr"`
}

// Streams returns a device's streams, in its own order. Forwarded says that the device takes itself
// to be at another port than the one that was asked, so that its streams' port may be wrong too.
func Streams(ctx context.Context, device string, login Login) (_ []Stream, forwarded bool, _ error) {
	reached, err := url.Parse(device)
	if err != nil || reached.Host == "" || reached.User != nil {
		return nil, false, errors.New("its address must be a host, or a URL with no login")
	}
	c := new(client)
	c.readClock(ctx, device)
	c.login = login
	services, err := c.mediaServices(ctx, device)
	if err != nil {
		return nil, false, err
	}
	for _, s := range services {
		for i, address := range waysTo(s.Address, reached) {
			var streams []Stream
			streams, err = c.streams(ctx, service{s.Namespace, address}, reached.Hostname())
			if err == nil || errors.Is(err, ErrLogin) {
				return streams, i == 0 && address != onHost(s.Address, reached.Hostname()), err
			}
		}
	}
	return nil, false, cmp.Or(err, errors.New("it has no media service"))
}

// waysTo returns where a service may be. A device names the address that it believes it has: behind
// a router only the one that has answered leads to it. Yet some have a port for each service.
func waysTo(service string, reached *url.URL) []string {
	own, err := url.Parse(onHost(service, reached.Hostname()))
	if err != nil || own.Host == "" {
		return nil
	}
	same := *own
	same.Scheme, same.Host = reached.Scheme, reached.Host
	return slices.Compact([]string{same.String(), own.String()})
}

// mediaServices lists Media2 first, since only that is sure to describe H.265.
func (c *client) mediaServices(ctx context.Context, device string) (found []service, _ error) {
	var listing struct {
		Services []service `xml:"Body>GetServicesResponse>Service"`
	}
	err := c.call(ctx, device, deviceNamespace, "GetServices", "<IncludeCapability>false</IncludeCapability>", &listing)
	for _, namespace := range []string{media2, media1} {
		for _, s := range listing.Services {
			if strings.TrimSpace(s.Namespace) == namespace {
				found = append(found, service{namespace, s.Address})
			}
		}
	}
	if found != nil || errors.Is(err, ErrLogin) {
		return found, err
	}
	// Older devices have only this way.
	var capabilities struct {
		Media string `xml:"Body>GetCapabilitiesResponse>Capabilities>Media>XAddr"`
	}
	err = c.call(ctx, device, deviceNamespace, "GetCapabilities", "<Category>Media</Category>", &capabilities)
	return []service{{media1, capabilities.Media}}, err
}

// streams fails only if none has a URL.
func (c *client) streams(ctx context.Context, s service, host string) ([]Stream, error) {
	streams, err := c.profiles(ctx, s)
	if err != nil {
		return nil, err
	}
	var asking errgroup.Group
	asking.SetLimit(askedAtOnce)
	for i := range streams {
		asking.Go(func() error {
			streams[i].URL, streams[i].Err = c.streamURL(ctx, s, streams[i].Profile, host)
			return streams[i].Err
		})
	}
	err = asking.Wait()
	if slices.ContainsFunc(streams, func(s Stream) bool { return s.Err == nil }) {
		return streams, nil
	}
	return nil, cmp.Or(err, errors.New("it has no streams"))
}

// profiles returns those that have video, without their URLs.
func (c *client) profiles(ctx context.Context, s service) (streams []Stream, _ error) {
	type encoder struct {
		Encoding   string
		Resolution struct{ Width, Height int }
	}
	var listing struct {
		Profiles []struct {
			Token    string  `xml:"token,attr"`
			Input1   string  `xml:"VideoSourceConfiguration>SourceToken"`
			Encoder1 encoder `xml:"VideoEncoderConfiguration"`
			Input2   string  `xml:"Configurations>VideoSource>SourceToken"`
			Encoder2 encoder `xml:"Configurations>VideoEncoder"`
		} `xml:"Body>GetProfilesResponse>Profiles"`
	}
	arguments := ""
	if s.Namespace == media2 {
		arguments = "<Type>All</Type>"
	}
	if err := c.call(ctx, s.Address, s.Namespace, "GetProfiles", arguments, &listing); err != nil {
		return nil, err
	}
	if len(listing.Profiles) > maxProfiles {
		return nil, fmt.Errorf("it has %d profiles, which is over the limit of %d", len(listing.Profiles), maxProfiles)
	}
	for _, p := range listing.Profiles {
		input, e := cmp.Or(p.Input1, p.Input2), cmp.Or(p.Encoder1, p.Encoder2)
		if input != "" || e != (encoder{}) {
			pixels := e.Resolution.Width * e.Resolution.Height
			streams = append(streams, Stream{Profile: p.Token, Input: input, Encoding: e.Encoding, Pixels: pixels})
		}
	}
	return streams, nil
}

func (c *client) streamURL(ctx context.Context, s service, profile, host string) (string, error) {
	const schema = `xmlns="http://www.onvif.org/ver10/schema"`
	setup := `<StreamSetup><Stream ` + schema + `>RTP-Unicast</Stream>` +
		`<Transport ` + schema + `><Protocol>RTSP</Protocol></Transport></StreamSetup>`
	if s.Namespace == media2 {
		setup = "<Protocol>RTSP</Protocol>"
	}
	var answer struct {
		URL1 string `xml:"Body>GetStreamUriResponse>MediaUri>Uri"`
		URL2 string `xml:"Body>GetStreamUriResponse>Uri"`
	}
	arguments := setup + "<ProfileToken>" + html.EscapeString(profile) + "</ProfileToken>"
	if err := c.call(ctx, s.Address, s.Namespace, "GetStreamUri", arguments, &answer); err != nil {
		return "", err
	}
	if location := onHost(cmp.Or(answer.URL1, answer.URL2), host); location != "" {
		return strings.ReplaceAll(location, "${", "%24%7B"), nil // a stranger's answer must name no variable
	}
	return "", errors.New("it gives no URL")
}
