package capture

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
)

// Pin looks at the certificate of a TLS source that has neither a CA nor a fingerprint. It
// sends no login. Unless accept refuses, it returns a source that takes that certificate.
// The fingerprint is empty for one that the system's authorities vouch for.
//
// Any other source is returned as it is.
func (s Source) Pin(ctx context.Context, accept func(address, fingerprint string) error) (Source, error) {
	if !s.usesTLS() || s.settings.verifies() {
		return s, nil
	}
	u, err := url.Parse(s.location)
	if err != nil {
		return s, fmt.Errorf("%s: not a valid URL", s) // the parser's error would quote the password
	}
	usualPort := map[string]string{"https": "443", "rtsps": "322"}[u.Scheme]
	address := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), usualPort))

	conn, err := (&tls.Dialer{Config: cameraTLS()}).DialContext(ctx, "tcp", address)
	if err == nil {
		_ = conn.Close()
	} else if unvouched, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		s.settings.Fingerprint = fmt.Sprintf("%x", sha256.Sum256(unvouched.UnverifiedCertificates[0].Raw))
	} else {
		return s, fmt.Errorf("%s: no video from the camera: %w", s, cmp.Or(context.Cause(ctx), err))
	}
	return s, accept(address, s.settings.Fingerprint)
}

// cameraTLS adds the RSA key exchange to Go's own choice, since many cameras have no other.
func cameraTLS() *tls.Config {
	suites := []uint16{
		tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
		tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
	}
	for _, suite := range tls.CipherSuites() {
		suites = append(suites, suite.ID)
	}
	return &tls.Config{CipherSuites: suites}
}

// tlsConfig returns one that enforces the CA and the fingerprint.
func (s Settings) tlsConfig() (*tls.Config, error) {
	config := cameraTLS()
	if s.CA != "" {
		pem, err := os.ReadFile(s.CA)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s has no certificate in PEM", s.CA)
		}
	}
	if s.Fingerprint == "" {
		return config, nil
	}
	wanted, err := s.fingerprint()
	config.InsecureSkipVerify = s.CA == "" // the fingerprint stands in for an authority
	config.VerifyConnection = func(state tls.ConnectionState) error {
		sum := sha256.Sum256(state.PeerCertificates[0].Raw)
		if !bytes.Equal(sum[:], wanted) {
			return fmt.Errorf("the camera's certificate has another fingerprint: %x", sum)
		}
		return nil
	}
	return config, err
}
