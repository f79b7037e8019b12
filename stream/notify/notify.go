// Package notify holds the settings by which alerts reach people: notifiers, and MQTT for
// Home Assistant. Package service runs them.
package notify

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"net/mail"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/oddcam/oddcam/stream/schedule"
)

// The types of notifier.
const (
	Webhook = "webhook"
	Ntfy    = "ntfy"
	Email   = "email"
	Command = "command"
)

// A Notifier is one way to tell someone. Its URL, Token and Secret are never printed.
type Notifier struct {
	Type string
	// Name is for the log, the page and the metrics. The default is its type and its destination.
	Name string
	// URL is a webhook's, an ntfy topic's, or a mail server's, such as smtp://user:password@host:587.
	// An ntfy server with no topic gets a random one.
	URL string
	// Token is sent as a bearer token. Secret signs a webhook's body.
	Token, Secret string
	// From and To are an email's addresses.
	From string
	To   []string
	// CA is the PEM file of the authority that signed the mail server's certificate.
	CA string
	// Command is a program and its arguments.
	Command []string
	// Withheld, if not nil, has the names of variables that the command does not inherit, beside
	// oddcam's own. It is asked each time, since a reload may bring another password into use.
	Withheld interface{ Contains(name string) bool }

	// Cameras, Zones and Kinds each let only those through, unless they are empty.
	Cameras, Zones, Kinds []string
	// Labels does so by what an event is, where "vehicle" and "animal" stand for their groups.
	Labels []string
	// NoAnimals leaves out what is surely a small animal.
	NoAnimals bool
	MinScore  float32
	// Hours, unless empty, are when events notify.
	Hours schedule.Windows
	// TimeZone, if not nil, takes the place of each camera's own. DefaultTimeZone is for the digest, and
	// for a camera that has none. Its default is the local one.
	TimeZone, DefaultTimeZone *time.Location
	// Cooldown is the least time between two notifications of one camera's events.
	Cooldown time.Duration
	// NoEvents leaves only trouble and the digest.
	NoEvents bool
	// Trouble tells of a camera that is not being judged, and of its recovery.
	Trouble bool
	// Digest, if not empty, is the time of a daily digest, such as 08:00, or of a weekly one, such as Sat 08:00.
	Digest string
}

var namePattern = regexp.MustCompile(`^[A-Za-z0-9_-]{0,100}$`)

// String returns the notifier's name.
func (n Notifier) String() string {
	u, err := url.Parse(n.URL)
	switch {
	case n.Name != "":
		return n.Name
	case n.Type == Command && len(n.Command) > 0:
		return "command " + filepath.Base(n.Command[0])
	case n.Type == Email && len(n.To) > 0:
		return "email to " + strings.Join(n.To, ", ")
	case err == nil && u.Hostname() != "":
		return n.Type + " to " + u.Hostname()
	}
	return n.Type
}

// Key tells the notifier from others, in what is stored of it.
func (n Notifier) Key() string {
	identity := fmt.Sprint(n.URL, n.To, n.Command, n.Cameras, n.Zones, n.Kinds, n.NoEvents) + strings.Join(n.Labels, " ")
	return cmp.Or(n.Name, fmt.Sprintf("%s-%04x", n.Type, uint16(crc32.ChecksumIEEE([]byte(identity)))))
}

// IsForPeople reports whether a person reads what it sends, and not a program.
func (n Notifier) IsForPeople() bool { return n.Type == Ntfy || n.Type == Email }

// GoString keeps secrets out of the %#v format too.
func (n Notifier) GoString() string { return n.String() }

// Validate reports the first setting that is missing or out of range.
func (n Notifier) Validate() error {
	_, _, _, badDigest := n.DigestTime()
	switch {
	case !namePattern.MatchString(n.Name):
		return errors.New("a notifier's name must be up to 100 letters, digits, _ or -")
	case badDigest != nil:
		return fmt.Errorf("digest %q is not a time such as 08:00, or Sat 08:00 for a weekly one", n.Digest)
	case n.Cooldown < 0 || n.Cooldown > 24*time.Hour:
		return fmt.Errorf("cooldown %s is not from 0s to 24h", n.Cooldown)
	}
	switch n.Type {
	case Webhook, Ntfy:
		return checkURL(n.URL, "http", "https")
	case Email:
		if err := checkURL(n.URL, "smtp", "smtps"); err != nil {
			return err
		}
		if _, err := (TLSFiles{CA: n.CA}).Config(); err != nil {
			return err
		}
		return checkAddresses(n.From, n.To)
	case Command:
		if len(n.Command) == 0 || n.Command[0] == "" {
			return errors.New("a command needs a list: the program, and then its arguments")
		}
		return nil
	}
	return fmt.Errorf("type %q is not webhook, ntfy, email or command", n.Type)
}

// checkURL does not quote the URL, which may hold a secret.
func checkURL(text string, schemes ...string) error {
	if u, err := url.Parse(text); err != nil || u.Host == "" || !slices.Contains(schemes, u.Scheme) {
		return fmt.Errorf("its url must start with %s:// or %s://, and have any odd character of a password escaped",
			schemes[0], schemes[1])
	}
	return nil
}

func checkAddresses(from string, to []string) error {
	if from == "" || len(to) == 0 {
		return errors.New("an email needs from and to")
	}
	for _, address := range append([]string{from}, to...) {
		if _, err := mail.ParseAddress(address); err != nil {
			return fmt.Errorf("%q is not an email address", address)
		}
	}
	return nil
}

// MQTT says how to reach the broker that Home Assistant uses.
type MQTT struct {
	// URL is such as tcp://127.0.0.1:1883 or ssl://broker:8883. With none, MQTT is off.
	URL                string
	Username, Password string
	// Topic starts oddcam's own topics. The default is oddcam.
	Topic string
	// DiscoveryPrefix is Home Assistant's. The default is homeassistant.
	DiscoveryPrefix string
	// TLSFiles are for ssl://, mqtts:// and wss://.
	TLSFiles
	Frigate Frigate
}

// Frigate says how to read one that uses the same broker.
type Frigate struct {
	// Topic is its topic_prefix. The default is frigate.
	Topic string
	// URL is where its config is read, and where a browser reaches it. With none, events have no link to it.
	URL string
	// Cameras has, by their IDs here, those that it names or sees otherwise.
	Cameras map[string]FrigateCamera
}

// A FrigateCamera is a camera's name there, if that is another, and the size of its detect stream, for
// when Frigate cannot be asked.
type FrigateCamera struct {
	Name          string
	Width, Height int
}

func (f Frigate) validate() error {
	if u, err := url.Parse(f.URL); f.URL != "" && (err != nil || u.User != nil || !strings.HasPrefix(u.Scheme, "http")) {
		return errors.New("frigate's url must start with http:// or https://, and have no login, since it is in each alert")
	}
	for id, c := range f.Cameras {
		if min(c.Width, c.Height) < 0 || (c.Width == 0) != (c.Height == 0) {
			return fmt.Errorf("frigate's camera %s needs both a width and a height, or neither", id)
		}
	}
	if strings.ContainsAny(f.Topic, "+#") {
		return errors.New("frigate's topic must have no + or #")
	}
	return nil
}

// Validate reports the first setting that is out of range.
func (m MQTT) Validate() error {
	if err := m.Frigate.validate(); err != nil {
		return err
	}
	if !namePattern.MatchString(m.Topic) || !namePattern.MatchString(m.DiscoveryPrefix) {
		return errors.New("a topic or a discovery prefix must be up to 100 letters, digits, _ or -")
	}
	if m.URL == "" {
		return nil
	}
	if err := checkURL(m.URL, "tcp", "ssl", "mqtt", "mqtts", "ws", "wss"); err != nil {
		return err
	}
	if m.TLSFiles != (TLSFiles{}) && checkURL(m.URL, "ssl", "mqtts", "wss") != nil {
		return errors.New("a CA or a certificate needs a url that starts with ssl://, mqtts:// or wss://")
	}
	_, err := m.Config()
	return err
}

// Address returns a valid URL with its port, which may have been left out.
func (m MQTT) Address() string {
	u, _ := url.Parse(m.URL)
	usual := map[string]string{"tcp": "1883", "mqtt": "1883", "ssl": "8883", "mqtts": "8883"}[u.Scheme]
	if u.Port() == "" && usual != "" {
		u.Host = net.JoinHostPort(u.Hostname(), usual)
	}
	return u.String()
}

// DigestTime returns the digest's time of day, and the day on which it has the week's scorecard. That is
// Monday for a daily one.
func (n Notifier) DigestTime() (clock time.Time, day time.Weekday, isWeekly bool, err error) {
	words := strings.Fields(strings.ToLower(cmp.Or(n.Digest, "0:00")))
	day = time.Monday
	for d := time.Sunday; d <= time.Saturday && len(words) == 2; d++ {
		name := strings.TrimSuffix(words[0], ",")
		if len(name) >= 3 && strings.HasPrefix(strings.ToLower(d.String()), name) {
			day, isWeekly, words = d, true, words[1:]
		}
	}
	clock, err = time.Parse("15:04", strings.Join(words, " "))
	return clock, day, isWeekly, err
}
