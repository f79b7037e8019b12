package capture

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
)

// A Source is somewhere that frames come from. It prints without its secrets.
type Source struct {
	location string
	// shown, if not empty, is printed in its place.
	shown string
}

// NewSource returns the source at an RTSP or HTTP URL, a device path or number,
// or the path of a clip. A URL's password may be written as it is, unescaped.
func NewSource(location string) Source {
	parts := credentialsPattern.FindStringSubmatch(location)
	if parts == nil {
		return Source{location: location}
	}
	scheme := parts[1]
	user := parts[2]
	password := parts[3]
	rest := parts[4]
	if u, err := url.Parse(location); err == nil && (u.User != nil && !strings.Contains(u.Path+u.RawQuery+u.Fragment, "@")) {
		return Source{location: location}
	}
	return Source{location: scheme + rest}.WithLogin(user, password)
}

var (
	// The password runs to the last @, so that it may hold any character.
	credentialsPattern = regexp.MustCompile(`(?s)^([a-zA-Z][a-zA-Z0-9+.-]*://)([^:/\[]*):(.*)@([^@]*)$`)
	urlPattern         = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*://)(?:[^/?#]*@)?([^/?#]*)(.*)$`)
	devicePattern      = regexp.MustCompile(`^(\d{1,2}|/dev/video\d+|/dev/v4l/.+)$`)
	// Some cameras take their password in the path or the query.
	secretPattern = regexp.MustCompile(`(?i)((?:pass(?:word|wd)?|pwd|pw|token|key|secret|auth|signature)=)([^&;\s]+)`)
)

// WithLogin returns the source with a user name and a password in its URL.
func (s Source) WithLogin(user, password string) Source {
	parts := urlPattern.FindStringSubmatch(s.location)
	if parts == nil {
		return s
	}
	s.location = parts[1] + url.UserPassword(user, password).String() + "@" + parts[2] + parts[3]
	return s
}

// ShownAs returns the source, to be printed as a template: a URL or a path that has only
// the names of the secrets that were put into it.
func (s Source) ShownAs(template string) Source {
	s.shown = NewSource(template).String()
	return s
}

// HasSecret reports whether the URL holds a password, or what looks like a token.
func (s Source) HasSecret() bool {
	login := credentialsPattern.FindStringSubmatch(s.location)
	return s.IsURL() && ((login != nil && login[3] != "") || secretPattern.MatchString(s.location))
}

// IsURL reports whether the source is on the network.
func (s Source) IsURL() bool { return urlPattern.MatchString(s.location) }

// IsLive reports whether the source is a camera, which sets its own pace.
func (s Source) IsLive() bool { return s.IsURL() || devicePattern.MatchString(s.location) }

// String returns the source's location, without any login or secret.
func (s Source) String() string {
	parts := urlPattern.FindStringSubmatch(s.location)
	if parts == nil || s.shown != "" {
		return cmp.Or(s.shown, s.location)
	}
	return parts[1] + parts[2] + secretPattern.ReplaceAllString(parts[3], "${1}xxxxx")
}

// GoString keeps secrets out of the %#v format too.
func (s Source) GoString() string { return fmt.Sprintf("capture.NewSource(%q)", s.String()) }

// Clips lists the clips of a source that is not live.
func (s Source) Clips() ([]Clip, error) {
	clips, err := FindClips(s.location)
	if err != nil && s.shown != "" {
		return nil, errors.New(s.Redact(err.Error()))
	}
	return clips, err
}

// Redact removes the source's secrets from a text, such as an error that names a clip.
func (s Source) Redact(text string) string {
	if s.location == "" {
		return text
	}
	text = strings.ReplaceAll(text, s.location, s.String())
	if s.shown != "" && !s.IsLive() {
		text = strings.ReplaceAll(text, filepath.Clean(s.location), s.shown)
	}
	if u, err := url.Parse(s.location); err == nil {
		if password, _ := u.User.Password(); password != "" {
			_, escaped, _ := strings.Cut(u.User.String(), ":")
			text = strings.NewReplacer(escaped, "xxxxx", password, "xxxxx").Replace(text)
		}
	}
	return secretPattern.ReplaceAllString(text, "${1}xxxxx")
}
