package setup

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// A location is a URL with its login apart. In a request, an empty URL or password stands for the stored one.
type location struct {
	URL      string `json:"url"`
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
}

// after completes a request from what was there before. A password goes to no other server than it was given for.
func (l location) after(before location, schemes ...string) (location, error) {
	typed := cmp.Or(strings.TrimSpace(l.URL), before.URL)
	u, err := url.Parse(typed)
	if err != nil || u.Hostname() == "" || !slices.Contains(schemes, u.Scheme) ||
		strings.ContainsFunc(typed, unicode.IsSpace) {
		return l, fmt.Errorf("the address must start with %s://, and have no space: put a password in its own field",
			strings.Join(schemes, ":// or "))
	}
	password, _ := u.User.Password()
	l.Username, l.Password = cmp.Or(u.User.Username(), strings.TrimSpace(l.Username)), cmp.Or(password, l.Password)
	u.User = nil
	l.URL = u.String()
	switch isSameServer := serverOf(l.URL) == serverOf(before.URL); {
	case strings.Contains(l.URL, "@"): // a password with a / in it would pass for a port, and be shown
		return l, errors.New("put the user name and the password in their own fields, and write any other @ as %40")
	case strings.Contains(typed, "${"):
		return l, errors.New("only a config file can name a variable")
	case l.Password != "" || before.Password == "" || (l.Username == "" && before.Username != ""):
	case isSameServer:
		l.Password = before.Password
	default:
		return l, errors.New("type the password again, since it is to go to another server")
	}
	return l, nil
}

// serverOf returns a URL's scheme, host and port, since any other part may be a secret.
func serverOf(location string) string {
	u, err := url.Parse(location)
	if err != nil || u.Host == "" {
		return ""
	}
	return u.Scheme + "://" + u.Host
}
