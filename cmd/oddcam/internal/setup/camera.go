package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
	"github.com/oddcam/oddcam/cmd/oddcam/internal/onvif"
	"github.com/oddcam/oddcam/stream/service"
)

var cameraSchemes = []string{"rtsp", "rtsps", "http", "https"}

type camera struct {
	config.Definition
	// Remembered says that it is of a command line, which has left no password.
	Remembered bool `json:"remembered,omitempty"`
}

// rememberCamera fails for a source that cannot be stored, such as one with a secret outside its login.
func rememberCamera(a config.Address, c service.Camera) (camera, error) {
	for _, source := range []*string{&a.Source, &a.EvidenceSource} {
		if u, err := url.Parse(*source); err == nil && u.User != nil {
			a.Username, u.User = cmp.Or(a.Username, u.User.Username()), nil
			*source = u.String()
		}
	}
	a.Password = ""
	d, err := config.Define(a, "", c)
	return camera{d, true}, err
}

func (c camera) running() (service.Camera, error) {
	if c.Remembered && c.Username != "" {
		c.Password = os.Getenv(config.PasswordVariable)
	}
	return c.Literally()
}

// A cameraRequest is all that the page may say of one.
type cameraRequest struct {
	// An address with no scheme, or of a device service, is asked for its streams by ONVIF.
	location
	// Channel counts a recorder's from 1.
	Channel  int    `json:"channel"`
	TimeZone string `json:"time_zone"`
}

// over returns the camera that results from the request, given the one that was there, if any.
func (r cameraRequest) over(ctx context.Context, c camera) (_ camera, err error) {
	if c.Version == 0 {
		c.Definition = config.DefaultDefinition()
	}
	if r.URL = strings.TrimSpace(r.URL); r.URL != "" && !strings.Contains(r.URL, "/") {
		r.URL = onvif.DeviceURL(r.URL)
	}
	l, err := r.after(location{c.Source, c.Username, c.Password}, cameraSchemes...)
	if err != nil {
		return c, err
	}
	if l.URL != c.Source {
		c.Source, c.EvidenceSource, c.Reading.Fingerprint = l.URL, "", ""
	}
	c.Username, c.Password, c.TimeZone, c.Remembered = l.Username, l.Password, cmp.Or(r.TimeZone, c.TimeZone), false
	if strings.HasSuffix(l.URL, "/device_service") {
		if c.Source, c.EvidenceSource, err = r.lookUp(ctx, l); err != nil {
			return c, fmt.Errorf("%s: %w", serverOf(l.URL), err)
		}
	}
	_, err = c.running()
	return c, err
}

// lookUp asks a device for its streams, which are on its own host.
func (r cameraRequest) lookUp(ctx context.Context, device location) (source, evidence string, _ error) {
	streams, _, err := onvif.Streams(ctx, device.URL, onvif.Login{Username: device.Username, Password: device.Password})
	if err != nil && !errors.Is(err, onvif.ErrLogin) {
		return "", "", fmt.Errorf("%w: turn ONVIF on in the camera's settings, or type its stream's rtsp:// address", err)
	} else if err != nil {
		return "", "", err
	}
	inputs := onvif.ByInput(slices.DeleteFunc(streams, func(s onvif.Stream) bool {
		_, err := location{URL: s.URL}.after(location{}, cameraSchemes...)
		return err != nil
	}))
	if len(inputs) == 1 {
		r.Channel = cmp.Or(r.Channel, 1)
	}
	if r.Channel < 1 || r.Channel > len(inputs) {
		return "", "", fmt.Errorf("it has %d channels that can be watched: give the number of one", len(inputs))
	}
	small, large := onvif.Choose(inputs[r.Channel-1])
	return small.URL, large.URL, nil
}
