package alert

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"net/smtp"
	"net/textproto"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
)

func (d Destination) validateMail(server *url.URL) error {
	switch {
	case server.Scheme != "smtp" && server.Scheme != "smtps":
		return problem.New(problem.Invalid, "the URL is not that of a mail server").WithCure("%s", d.urlCure())
	case d.From == "" || len(d.To) == 0:
		return problem.New(problem.Invalid, "e-mail needs a sender and a recipient").
			WithCure("give the addresses to send from and to")
	case (server.User.Username() == "") != (d.password(server) == ""):
		return problem.New(problem.Invalid, "the mail server needs both a user and a password, or neither").
			WithCure("%s, and give the password", d.urlCure())
	}
	if _, err := d.oauthClient(server); err != nil {
		return err
	}
	_, _, err := d.parties()
	return err
}

func (d Destination) password(server *url.URL) string {
	inURL, _ := server.User.Password()
	return cmp.Or(d.Secret, inURL)
}

func (d Destination) parties() (from *mail.Address, to []*mail.Address, err error) {
	wrong := func(text string) error {
		return problem.New(problem.Invalid, "%q is not an e-mail address", text).
			WithCure("write it as name@example.com")
	}
	if from, err = mail.ParseAddress(d.From); err != nil {
		return nil, nil, wrong(d.From)
	}
	for _, text := range d.To {
		list, err := mail.ParseAddressList(text)
		if err != nil || len(list) == 0 {
			return nil, nil, wrong(text)
		}
		to = append(to, list...)
	}
	return from, to, nil
}

func (d Destination) mail(ctx context.Context, server *url.URL, message Message) error {
	conn, err := dialMail(ctx, server)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })() // that is how a conversation is cut short
	client, err := smtp.NewClient(conn, server.Hostname())
	if err == nil {
		err = d.greet(client, server.Hostname())
	}
	if err == nil {
		err = d.signIn(ctx, client, server)
	}
	if err == nil {
		err = d.submit(client, message)
	}
	if reply, ok := errors.AsType[*textproto.Error](err); ok && reply.Code >= 500 {
		return problem.New(problem.Rejected, "the mail server answered %d %s", reply.Code, reply.Msg)
	}
	return err
}

func dialMail(ctx context.Context, server *url.URL) (net.Conn, error) {
	if server.Scheme == "smtps" {
		address := net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), "465"))
		return new(tls.Dialer).DialContext(ctx, "tcp", address)
	}
	return new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), "587")))
}

// greet introduces this machine, and encrypts the connection where the server can.
func (d Destination) greet(client *smtp.Client, host string) error {
	from, _, err := d.parties()
	if err != nil {
		return err
	}
	// After a refused EHLO, net/smtp tries HELO and reports only that. The first answer has the reason.
	var heard bytes.Buffer
	client.Text.R = bufio.NewReader(io.TeeReader(client.Text.R, &heard))
	machine, _ := os.Hostname() // without it, the sender's domain serves
	if err := client.Hello(helloName(machine, from.Address)); err != nil {
		_, _, first := textproto.NewReader(bufio.NewReader(&heard)).ReadResponse(250)
		if refusal, ok := errors.AsType[*textproto.Error](first); ok {
			err = refusal
		}
		return fmt.Errorf("the mail server refused the greeting: %w", err)
	}
	if offered, _ := client.Extension("STARTTLS"); !offered {
		return nil
	}
	return client.StartTLS(&tls.Config{ServerName: host, MinVersion: tls.VersionTLS12})
}

// helloName is the machine's name if that is a full one, and else the sender's domain. Relays refuse "localhost".
func helloName(machine, sender string) string {
	isLocal := strings.HasPrefix(machine, "localhost") || strings.Contains(machine, ".local")
	if strings.Contains(machine, ".") && !isLocal {
		return machine
	}
	return sender[strings.LastIndex(sender, "@")+1:]
}

func (d Destination) submit(client *smtp.Client, message Message) error {
	from, to, err := d.parties()
	if err != nil {
		return err
	}
	if err := client.Mail(from.Address); err != nil {
		return err
	}
	refused, err := addRecipients(client, to)
	if err != nil {
		return err
	}
	data, err := client.Data()
	if err != nil {
		return err
	}
	if err := errors.Join(writeLetter(data, from, to, message), data.Close()); err != nil {
		return err
	}
	_ = client.Quit() // the server has taken the message, so it must not be sent again
	if len(refused) > 0 {
		return fmt.Errorf("%w: %s", ErrSomeRefused, strings.Join(refused, ", "))
	}
	return nil
}

// ErrSomeRefused means that a mail was sent, but not to all of its recipients.
var ErrSomeRefused = errors.New("the mail server refused some recipients, and took the others")

// addRecipients lists those that the server refuses. It fails if that is all of them, and then for good only if
// none may be taken later.
func addRecipients(client *smtp.Client, to []*mail.Address) (refused []string, err error) {
	var mildest *textproto.Error
	for _, recipient := range to {
		err := client.Rcpt(recipient.Address)
		if err == nil {
			continue
		}
		reply, isReply := errors.AsType[*textproto.Error](err)
		if !isReply {
			return nil, err
		}
		refused = append(refused, fmt.Sprintf("%s (%d)", recipient.Address, reply.Code))
		if mildest == nil || reply.Code < mildest.Code {
			mildest = reply
		}
	}
	if len(refused) == len(to) {
		return nil, mildest
	}
	return refused, nil
}

func writeLetter(w io.Writer, from *mail.Address, to []*mail.Address, message Message) error {
	recipients := make([]string, len(to))
	for i, recipient := range to {
		recipients[i] = recipient.String()
	}
	subject := strings.ReplaceAll(message.Title(), "=?", "= ?") // a name must not pass for an encoded word
	_, err := io.WriteString(w, strings.Join([]string{
		"From: " + from.String(),
		"To: " + strings.Join(recipients, ",\r\n "),
		"Subject: " + strings.ReplaceAll(mime.QEncoding.Encode("utf-8", subject), "?= =?", "?=\r\n =?"),
		"Date: " + message.At.Format(time.RFC1123Z),
		fmt.Sprintf("Message-ID: <%s%s>", message.ID, from.Address[strings.LastIndex(from.Address, "@"):]),
		"Auto-Submitted: auto-generated",
		"MIME-Version: 1.0",
		"Content-Type: text/plain; charset=utf-8",
		"Content-Transfer-Encoding: quoted-printable",
	}, "\r\n")+"\r\n\r\n")
	if err != nil {
		return err
	}
	body := quotedprintable.NewWriter(w)
	_, err = io.WriteString(body, strings.Join(lists.Map(message.body(), line.String), "\n")+"\n")
	return errors.Join(err, body.Close())
}
