package server

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

const (
	// headerTimeout also covers the TLS handshake.
	headerTimeout = 5 * time.Second
	// requestTimeout is how long Cluster API waits for a hook, so a slower request would be answered too late.
	requestTimeout = 10 * time.Second
	// callTimeout ends a call whose caller is still connected, but has not got its whole answer.
	callTimeout = 2 * requestTimeout
	// idleTimeout is longer than the one of Go's HTTP client, so that the client closes first and never writes to a closing connection.
	idleTimeout = 2 * time.Minute
)

// endpoint is an address to serve, and the flag that has set it. Without tls, it serves plain HTTP.
type endpoint struct {
	flag, address string
	tls           *tls.Config
	handler       http.Handler
}

// listen opens the address, and returns a server for it. When that is stopped, it finishes the requests in progress.
func (e endpoint) listen() (*manager.Server, error) {
	listener, err := net.Listen("tcp", e.address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.flag, err)
	}
	if e.tls != nil {
		listener = tls.NewListener(listener, e.tls)
	}
	return &manager.Server{Name: e.flag, Listener: listener, ShutdownTimeout: new(requestTimeout), Server: &http.Server{
		Handler:           e.handler,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       requestTimeout,
		WriteTimeout:      callTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    32 << 10,
		// In HTTP/2, a write deadline cannot end a call whose whole connection is no longer read.
		HTTP2:    &http.HTTP2Config{WriteByteTimeout: headerTimeout},
		ErrorLog: slog.NewLogLogger(logr.ToSlogHandler(ctrl.Log.WithValues("flag", e.flag)), slog.LevelInfo),
	}}, nil
}
