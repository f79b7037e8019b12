package dispatch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"net/url"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"

	"github.com/oddcam/oddcam/stream/notify"
)

func sendEmail(ctx context.Context, n notify.Notifier, what Notification) error {
	message := mail.NewMsg()
	if err := errors.Join(message.From(n.From), message.To(n.To...)); err != nil {
		return refusal{text: err.Error()}
	}
	message.SetMessageIDWithValue(what.ID + "@oddcam") // a mailbox shows copies of one as one
	message.Subject(strings.Join(strings.Fields(what.Title), " "))
	text := what.Text
	if !strings.Contains(text, what.Link) {
		text += "\n\n" + what.Link
	}
	message.SetBodyString(mail.TypeTextPlain, text)
	if err := attachPictures(message, what); err != nil {
		return err
	}
	client, err := newMailClient(n)
	if err != nil {
		return err
	}
	err = client.DialAndSendWithContext(ctx, message)
	if err == nil || message.IsDelivered() { // some servers hang up with no goodbye
		return nil
	}
	if reply, ok := errors.AsType[*textproto.Error](err); ok { // to the greeting or the login
		return refusal{text: err.Error(), temporary: reply.Code < 500 && !strings.Contains(err.Error(), "AUTH")}
	}
	// A server that fails after the mail's end may have taken it, so that is not tried again soon either.
	answer, ok := errors.AsType[*mail.SendError](err)
	if ok && (answer.ErrorCode() >= 500 || (answer.Reason == mail.ErrSMTPDataClose && answer.ErrorCode() == 0)) {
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
func newMailClient(n notify.Notifier) (*mail.Client, error) {
	u, err := url.Parse(n.URL)
	if err != nil {
		return nil, errors.New("its url is not valid")
	}
	isLocal := net.ParseIP(u.Hostname()).IsLoopback() || u.Hostname() == "localhost"
	config, err := notify.TLSFiles{CA: n.CA}.Config()
	if err != nil {
		return nil, err
	}
	// Where the mail would go with no TLS at all, any certificate is better than none.
	isOptional := u.Scheme == "smtp" && (isLocal || u.User == nil)
	config.ServerName, config.InsecureSkipVerify = u.Hostname(), isOptional && n.CA == ""
	options := []mail.Option{
		mail.WithTimeout(sendTimeout), mail.WithTLSPolicy(mail.TLSOpportunistic), mail.WithTLSConfig(config),
	}
	if n.CA != "" {
		options = append(options, mail.WithTLSPolicy(mail.TLSMandatory))
	}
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
		if isLocal {
			options = append(options, mail.WithSMTPAuth(mail.SMTPAuthPlainNoEnc))
		} else {
			options = append(options, mail.WithSMTPAuth(mail.SMTPAuthAutoDiscover), mail.WithTLSPolicy(mail.TLSMandatory))
		}
	}
	return mail.NewClient(u.Hostname(), options...)
}
