package notifier

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"

	"github.com/oddcam/oddcam/stream/notify"
)

func sendEmail(ctx context.Context, n notify.Notifier, what Notification) error {
	message := mail.NewMsg()
	if err := cmp.Or(message.From(n.From), message.To(n.To...)); err != nil {
		return refusal{text: err.Error()}
	}
	message.Subject(strings.Join(strings.Fields(what.Title), " "))
	text := what.Text
	if !strings.Contains(text, what.Link) {
		text += "\n\n" + what.Link
	}
	message.SetBodyString(mail.TypeTextPlain, text)
	if err := attachPictures(message, what); err != nil {
		return err
	}
	client, err := newMailClient(n.URL)
	if err != nil {
		return err
	}
	err = client.DialAndSendWithContext(ctx, message)
	if answer, ok := errors.AsType[*mail.SendError](err); ok && answer.ErrorCode() >= 500 {
		return refusal{text: err.Error()}
	}
	return err
}

func attachPictures(message *mail.Msg, what Notification) error {
	if len(what.Before) > 0 && len(what.Pictures) > 0 {
		if err := message.AttachReader("before.jpg", bytes.NewReader(what.Before)); err != nil {
			return err
		}
		return message.AttachReader("after.jpg", bytes.NewReader(what.Pictures[0]))
	}
	for i, picture := range what.Pictures {
		if err := message.AttachReader(fmt.Sprintf("snapshot-%d.jpg", i+1), bytes.NewReader(picture)); err != nil {
			return err
		}
	}
	return nil
}

// newMailClient insists on TLS wherever a login would cross a network.
func newMailClient(location string) (*mail.Client, error) {
	u, err := url.Parse(location)
	if err != nil {
		return nil, errors.New("its url is not valid")
	}
	options := []mail.Option{mail.WithTimeout(sendTimeout), mail.WithTLSPolicy(mail.TLSOpportunistic)}
	port := cmp.Or(u.Port(), "587")
	if u.Scheme == "smtps" {
		port = cmp.Or(u.Port(), "465")
		options = append(options, mail.WithSSL())
	}
	number, _ := strconv.Atoi(port)
	options = append(options, mail.WithPort(number))
	if u.User != nil {
		password, _ := u.User.Password()
		options = append(options, mail.WithUsername(u.User.Username()), mail.WithPassword(password))
		if net.ParseIP(u.Hostname()).IsLoopback() || u.Hostname() == "localhost" {
			options = append(options, mail.WithSMTPAuth(mail.SMTPAuthPlainNoEnc))
		} else {
			options = append(options, mail.WithSMTPAuth(mail.SMTPAuthAutoDiscover), mail.WithTLSPolicy(mail.TLSMandatory))
		}
	}
	return mail.NewClient(u.Hostname(), options...)
}
