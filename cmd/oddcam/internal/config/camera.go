package config

import (
	"errors"
	"net/url"
	"os"

	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/service"
)

// An Address is where a camera is, as it was written. Each part may have ${NAME}s.
type Address struct {
	Source string `json:"source"`
	// EvidenceSource is the URL of a larger stream, with the same login.
	EvidenceSource string `json:"evidence_source,omitempty"`
	Username       string `json:"username,omitempty"`
	Password       string `json:"password,omitempty"`
}

func (a Address) parts() []string {
	return []string{a.Source, a.EvidenceSource, a.Username, a.Password}
}

// PasswordVariable has the password of a source whose URL has a user and none.
const PasswordVariable = "CAMERA_PASSWORD"

// WithUsualPassword names that variable, if the address is of such a source.
func (a Address) WithUsualPassword() Address {
	u, err := url.Parse(a.Source)
	if err != nil || u.User.Username() == "" || a.Username+a.Password != "" {
		return a
	}
	if _, hasPassword := u.User.Password(); !hasPassword {
		a.Username, a.Password = u.User.Username(), "${"+PasswordVariable+"}"
		usedVariables.names.Store(PasswordVariable, true)
	}
	return a
}

// Locate gives a camera its sources, filled in from the environment. They keep the settings
// of the camera's present source. A path starts from dir, unless that is empty.
func (a Address) Locate(c service.Camera, dir string) (service.Camera, error) {
	return a.locate(c, dir, expand)
}

// A filler replaces the variables in a text.
type filler func(string) (string, error)

func (a Address) locate(c service.Camera, dir string, fill filler) (_ service.Camera, err error) {
	settings := c.Source.Settings()
	c.Source, err = a.source(a.Source, dir, fill)
	c.Source = c.Source.With(settings)
	if err != nil || a.EvidenceSource == "" {
		return c, err
	}
	c.EvidenceSource, err = a.source(a.EvidenceSource, dir, fill)
	c.EvidenceSource = c.EvidenceSource.With(settings)
	if err == nil && (!c.Source.IsLive() || !c.EvidenceSource.IsURL()) {
		err = errEvidenceSource
	}
	return c, err
}

var errEvidenceSource = errors.New("an evidence source must be a URL, and its source a camera")

func (a Address) source(template, dir string, fill filler) (capture.Source, error) {
	location, err1 := fill(template)
	username, err2 := fill(a.Username)
	password, err3 := fill(a.Password)
	source := capture.NewSource(location)
	switch err := errors.Join(err1, err2, err3); {
	case err != nil:
		return source, err
	case !source.IsLive():
		source = capture.NewSource(within(dir, location))
	}
	if location != template {
		source = source.ShownAs(template)
	}
	if username == "" && password == "" {
		return source, nil
	} else if username == "" || !source.IsURL() {
		return source, errLogin
	}
	return source.WithLogin(username, password), nil
}

var errLogin = errors.New("a login needs a username, and a URL for the source")

func (s cameraSection) address() Address {
	return Address{
		string(s.Source.value), string(s.EvidenceSource.value), string(s.Username.value), string(s.Password.value),
	}
}

func (s cameraSection) locate(c service.Camera, dir string) (service.Camera, error) {
	for _, part := range []value[template]{s.Source, s.EvidenceSource, s.Username, s.Password} {
		if _, err := expand(string(part.value)); err != nil {
			return c, atLine(part.line, err)
		}
	}
	a := s.address()
	if _, isSet := os.LookupEnv(PasswordVariable); isSet {
		a = a.WithUsualPassword()
	}
	c, err := a.Locate(c, dir)
	return c, atLine(max(s.EvidenceSource.line, s.Username.line, s.Password.line), err)
}
