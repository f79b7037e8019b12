package main

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/term"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/config"
	"github.com/oddcam/oddcam/stream/service"
)

// Secrets come from the environment, since a flag would show them to every user.
const (
	natsTokenVariable      = "ODDCAM_NATS_TOKEN"
	pageTokenVariable      = "ODDCAM_TOKEN"
	cameraPasswordVariable = config.PasswordVariable
)

// checkTokens refuses a variable that was meant to guard something, and would not.
func checkTokens() error {
	for _, name := range []string{pageTokenVariable, natsTokenVariable} {
		if token, set := os.LookupEnv(name); set && strings.TrimSpace(token) == "" {
			return fmt.Errorf("$%s is empty, which would turn the token off: set it, or unset it", name)
		}
	}
	return nil
}

// takeTokens fills in those that a config file does not give.
func takeTokens(s *service.Settings) error {
	s.NATS.Token = cmp.Or(s.NATS.Token, os.Getenv(natsTokenVariable))
	s.Token = cmp.Or(s.Token, os.Getenv(pageTokenVariable))
	return checkTokens()
}

// withPassword completes an address whose source has a user and no password, from the
// environment or else from the terminal. With neither, the password is empty.
func withPassword(ctx context.Context, a config.Address) (config.Address, error) {
	a = a.WithUsualPassword()
	if _, set := os.LookupEnv(cameraPasswordVariable); set || a.Username == "" {
		return a, nil
	}
	u, _ := url.Parse(a.Source) // it has a user
	password, err := askPassword(ctx, fmt.Sprintf("Password for %s at %s: ", a.Username, u.Host))
	if err != nil {
		return a, err
	}
	return a, os.Setenv(cameraPasswordVariable, password) // which no child inherits
}

// askPassword returns "" if there is no terminal to ask at.
func askPassword(ctx context.Context, prompt string) (string, error) {
	terminal := int(os.Stdin.Fd())
	echoing, err := term.GetState(terminal)
	if err != nil {
		return "", nil
	}
	fmt.Fprint(os.Stderr, prompt)
	defer fmt.Fprintln(os.Stderr)
	var password []byte
	read := make(chan error, 1)
	go func() {
		var err error
		password, err = term.ReadPassword(terminal)
		read <- err
	}()
	select {
	case err := <-read:
		return string(password), err
	case <-ctx.Done():
		_ = term.Restore(terminal, echoing)
		return "", ctx.Err()
	}
}

// urlParts finds what comes before a URL's host, and after it.
var urlParts = regexp.MustCompile(`(?s)://(.*@)?[^/?#]*(.*)`)

// hideURLs leaves only the hosts of URLs in the command line that other users can read.
func hideURLs() {
	for i, argument := range os.Args {
		parts := urlParts.FindStringSubmatchIndex(argument)
		if parts == nil {
			continue
		}
		os.Args[i] = strings.Clone(argument)
		// The runtime's arguments are the very bytes that the kernel shows.
		shown := unsafe.Slice(unsafe.StringData(argument), len(argument))
		for span := range slices.Chunk(parts[2:], 2) {
			for at := span[0]; at < span[1]; at++ {
				shown[at] = '*'
			}
		}
	}
}
