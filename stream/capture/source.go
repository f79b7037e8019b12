package capture

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/oddcam/oddcam/stream/archive"
)

// A Source is somewhere that frames come from. A URL prints as its scheme, host and port
// alone, since any other part may hold a secret.
type Source struct {
	location string
	// shown, if not empty, is printed in its place.
	shown    string
	settings Settings
}

// mistyped is printed for a source that could not be made sense of, and may hold a password.
const mistyped = "(a source that is neither a valid URL nor a file)"

var (
	// The password runs to the last @, so that it may hold any character.
	credentialsPattern = regexp.MustCompile(`(?s)^([a-zA-Z][a-zA-Z0-9+.-]*://)([^:/\[]*):(.*)@([^@]*)$`)
	urlPattern         = regexp.MustCompile(`(?s)^([a-zA-Z][a-zA-Z0-9+.-]*://)(?:[^/?#]*@)?([^/?#]*)(.*)$`)
	// A host and a port may be the ${NAME}s of a template.
	hostPattern   = regexp.MustCompile(`^(\[[0-9a-fA-F:.]+\]|[\w.${}-]+)(:\d{1,5}|:\$\{\w+\})?$`)
	devicePattern = regexp.MustCompile(`^(\d{1,2}|/dev/video\d+|/dev/v4l/.+)$`)
	// A pipeline starts with the name of an element, and links it to another with a "!".
	pipelinePattern = regexp.MustCompile(`(?s)^\s*([a-zA-Z][\w-]*)(?:\s[^!]*)?!\s*[a-zA-Z]`)
	// Some cameras take their password in the path or the query.
	secretPattern = regexp.MustCompile(`(?i)(?:pas\w*|pwd|pw|\bp|token|key|secret|auth|signature)=[^&;\s]+`)
)

// NewSource returns the source at an RTSP or HTTP URL, a device path or number, a GStreamer
// pipeline, or the path of a clip. A URL's password may be written as it is, unescaped.
func NewSource(location string) Source {
	if trimmed := strings.TrimSpace(location); urlPattern.MatchString(trimmed) {
		location = trimmed
	}
	if _, err := os.Stat(location); err == nil && pipelinePattern.MatchString(location) {
		location = "./" + location
	}
	parts := credentialsPattern.FindStringSubmatch(location)
	if parts == nil || isWellFormed(location) {
		return Source{location: location}
	}
	scheme, rest := parts[1], parts[4]
	return Source{location: scheme + rest}.WithLogin(parts[2], parts[3])
}

// isWellFormed reports whether a URL's last @ is in its place: after the login, or in a query's value.
func isWellFormed(location string) bool {
	u, err := url.Parse(location)
	if err != nil || strings.Contains(u.Path+u.Fragment, "@") {
		return false
	}
	before, _, inQuery := strings.Cut(u.RawQuery, "@")
	return (u.User != nil && !inQuery) || (inQuery && u.Path != "" && strings.Contains(before, "="))
}

// WithLogin returns the source with a user name and a password in its URL.
func (s Source) WithLogin(user, password string) Source {
	parts := urlPattern.FindStringSubmatch(s.location)
	if parts == nil {
		return s
	}
	s.location = parts[1] + url.UserPassword(user, password).String() + "@" + parts[2] + parts[3]
	return s
}

// With returns the source with settings for reading it.
func (s Source) With(settings Settings) Source {
	s.settings = settings
	return s
}

// Settings returns those given to [Source.With].
func (s Source) Settings() Settings { return s.settings }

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

// Identity tells a camera's stream from others, and stays the same when its password changes.
func (s Source) Identity() string {
	return secretPattern.ReplaceAllString(urlPattern.ReplaceAllString(s.location, "$2$3"), "")
}

// IsURL reports whether the source is on the network.
func (s Source) IsURL() bool { return urlPattern.MatchString(s.location) }

// IsLive reports whether the source is a camera, which sets its own pace.
func (s Source) IsLive() bool { return s.IsURL() || s.isDevice() || s.IsPipeline() }

func (s Source) isDevice() bool { return devicePattern.MatchString(s.location) }

// IsPipeline reports whether the source is one of GStreamer's. That can do anything with files and
// the network, so only whoever runs the program may name one.
func (s Source) IsPipeline() bool { return pipelinePattern.MatchString(s.location) }

func (s Source) scheme() string {
	scheme, _, _ := strings.Cut(s.location, "://")
	return strings.ToLower(scheme)
}

func (s Source) usesTLS() bool { return s.IsURL() && (s.scheme() == "rtsps" || s.scheme() == "https") }

// String returns what can be shown of the source.
func (s Source) String() string {
	if s.shown != "" {
		return s.shown
	}
	if parts := pipelinePattern.FindStringSubmatch(s.location); parts != nil {
		return "the pipeline from " + parts[1] // its properties may be passwords
	}
	if parts := urlPattern.FindStringSubmatch(s.location); parts != nil {
		if !hostPattern.MatchString(parts[2]) {
			return mistyped
		}
		return parts[1] + parts[2]
	}
	if _, err := os.Stat(s.location); err != nil && !s.IsLive() && strings.ContainsAny(s.location, ":@?=") {
		return mistyped
	}
	return s.location
}

// GoString keeps secrets out of the %#v format too.
func (s Source) GoString() string { return fmt.Sprintf("capture.NewSource(%q)", s.String()) }

// Clips lists the clips of a source that is not live.
func (s Source) Clips() ([]archive.Clip, error) {
	clips, err := FindClips(s.location)
	if err != nil && s.shown != "" {
		return nil, errors.New(s.Redact(err.Error()))
	}
	return clips, err
}

// Redact replaces the source's location in a text, such as an error that names a clip, with what can be shown.
func (s Source) Redact(text string) string {
	if s.shown == "" && !s.IsURL() && !s.IsPipeline() {
		return text
	}
	text = strings.ReplaceAll(text, cmp.Or(s.location, s.shown), s.String())
	if !s.IsLive() {
		text = strings.ReplaceAll(text, filepath.Clean(s.location), s.shown)
	}
	return text
}
