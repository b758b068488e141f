package server

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	ctrl "sigs.k8s.io/controller-runtime"
)

const (
	// headerTimeout also covers the TLS handshake.
	headerTimeout = 5 * time.Second
	// requestTimeout is how long Cluster API waits for a hook, so nobody wants the answer to a slower request.
	requestTimeout = 10 * time.Second
	// idleTimeout is longer than that of Go's clients, so that they close first and never write into a closing connection.
	idleTimeout = 2 * time.Minute
)

// endpoint is one listening address.
type endpoint struct {
	// flag is the one that sets the address.
	flag    string
	address string
	// tls is nil for plain HTTP.
	tls     *tls.Config
	handler http.Handler

	listener net.Listener
}

func (e *endpoint) listen(ctx context.Context) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", e.address)
	if err != nil {
		return fmt.Errorf("%s: %w", e.flag, err)
	}
	if e.listener = listener; e.tls != nil {
		e.listener = tls.NewListener(listener, e.tls)
	}
	return nil
}

// serve answers until ctx ends, then finishes the requests that it has.
func (e *endpoint) serve(ctx context.Context) error {
	log := ctrl.Log.WithValues("flag", e.flag, "address", e.listener.Addr().String())
	server := &http.Server{
		Handler:           e.handler,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       requestTimeout,
		WriteTimeout:      2 * requestTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    32 << 10,
		ErrorLog:          slog.NewLogLogger(logr.ToSlogHandler(log), slog.LevelInfo),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(e.listener) }()
	log.Info("Listening", "tls", e.tls != nil)

	select {
	case err := <-failed:
		return fmt.Errorf("%s: %w", e.flag, err)
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		log.Info("Dropping connections that did not finish in time")
		return server.Close()
	}
	return nil
}
