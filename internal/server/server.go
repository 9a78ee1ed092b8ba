// Package server serves the API, the web app and agents over HTTP, and runs the jobs beside them.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/auth"
)

// DefaultListen can be reached only from the same machine.
const DefaultListen = "127.0.0.1:8470"

// stopGrace is how long requests in flight get to finish when the server stops.
const stopGrace = 10 * time.Second

// Options are what a person sets.
type Options struct {
	// Listen is DefaultListen when empty. Port 0 takes a free one.
	Listen string
	// TLSCert and TLSKey are PEM files; give both or neither.
	TLSCert, TLSKey string
	// PublicURL is the address that people use, where that is not the one listened on, as behind a proxy.
	PublicURL string
	// AllowedHosts are further names that requests may be addressed to.
	AllowedHosts []string
	OIDC         *auth.OIDC
	// Version is the program's, which agents are told.
	Version string
	// Log takes one record for each request. When it is nil, nothing is logged.
	Log *slog.Logger
}

// Parts are what is served.
type Parts struct {
	Workspace *service.Workspace
	Accounts  *auth.Accounts
	// Jobs, if set, runs operations and schedules until its context ends.
	Jobs func(ctx context.Context) error
}

// Server is bound to its address, and answers once Serve is called.
type Server struct {
	http     *http.Server
	listener net.Listener
	address  *url.URL
	jobs     func(ctx context.Context) error
	log      *slog.Logger
}

// Listen checks the options and binds the address.
func Listen(options Options, parts Parts) (*Server, error) {
	options.Listen = cmp.Or(options.Listen, DefaultListen)
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	if options.OIDC != nil {
		if err := options.OIDC.Validate(); err != nil {
			return nil, err
		}
	}
	public, err := parsePublicURL(options.PublicURL)
	if err != nil {
		return nil, err
	}
	encryption, err := loadTLS(options.TLSCert, options.TLSKey)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", options.Listen)
	if err != nil {
		return nil, problem.New(problem.Unavailable, "cannot listen on %s: %w", options.Listen, err).
			WithCure("stop what uses that address, or give another with --listen HOST:PORT")
	}
	s := &Server{listener: listener, jobs: parts.Jobs, log: options.Log}
	s.address = cmp.Or(public, boundURL(options.Listen, listener.Addr().(*net.TCPAddr), encryption != nil))
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() && s.address.Scheme != "https" {
		s.log.Warn("passwords and tokens cross the network unencrypted; " +
			"give --tls-cert and --tls-key, or an https --public-url behind a proxy")
	}
	address := s.address.String()
	if err := parts.Workspace.Alerts.RecordAddress(context.Background(), address, public != nil); err != nil {
		s.log.Warn("the links in alerts may not lead to this server", "error", err)
	}
	s.http = &http.Server{
		Handler:           newHandler(options, parts, s.address),
		TLSConfig:         encryption,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	return s, nil
}

func parsePublicURL(text string) (*url.URL, error) {
	if text == "" {
		return nil, nil
	}
	public, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil || public.Scheme != "http" && public.Scheme != "https" || public.Host == "" || public.Path != "" {
		return nil, problem.New(problem.Invalid, "the public URL %q is not a scheme and a host", text).
			WithCure("write it as https://assay.example.com, with no path")
	}
	return &url.URL{Scheme: public.Scheme, Host: public.Host}, nil
}

func loadTLS(certFile, keyFile string) (*tls.Config, error) {
	if certFile == "" && keyFile == "" {
		return nil, nil
	}
	if certFile == "" || keyFile == "" {
		return nil, problem.New(problem.Invalid, "TLS needs a certificate and its key").
			WithCure("give both --tls-cert and --tls-key")
	}
	pair, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, problem.New(problem.Invalid, "cannot load the TLS certificate %s with the key %s: %w",
			certFile, keyFile, err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}, nil
}

// boundURL keeps the host as it was written, since a certificate names that, and takes the port that was bound.
func boundURL(listen string, bound *net.TCPAddr, encrypted bool) *url.URL {
	host, _, _ := net.SplitHostPort(listen) // net.Listen has accepted it
	_, port, _ := net.SplitHostPort(bound.String())
	if bound.IP.IsUnspecified() {
		host = "localhost"
	}
	address := &url.URL{Scheme: "http", Host: net.JoinHostPort(host, port)}
	if encrypted {
		address.Scheme = "https"
	}
	return address
}

// URL is the address to give people, without a slash at its end.
func (s *Server) URL() string { return s.address.String() }

// Serve answers requests and runs the jobs until ctx ends or either fails. It then lets the requests in flight
// finish, and waits for the jobs to stop.
func (s *Server) Serve(ctx context.Context) error {
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error {
		if s.http.TLSConfig != nil {
			return s.http.ServeTLS(s.listener, "", "")
		}
		return s.http.Serve(s.listener)
	})
	if s.jobs != nil {
		group.Go(func() error { return s.jobs(running) })
	}
	s.log.Info("listening", "address", s.listener.Addr().String(), "url", s.URL())
	<-running.Done()

	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
	defer cancel()
	if s.http.Shutdown(grace) != nil {
		_ = s.http.Close() // cuts off what is still in flight
	}
	err := group.Wait()
	s.log.Info("stopped")
	if errors.Is(err, http.ErrServerClosed) || errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
