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

// listen opens the address that flag has set, and returns a server for it. Without tlsConfig, it serves plain HTTP.
// When the server is stopped, it finishes the requests in progress.
func listen(flag, address string, tlsConfig *tls.Config, handler http.Handler) (*manager.Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	if tlsConfig != nil {
		listener = tls.NewListener(listener, tlsConfig)
	}
	return &manager.Server{Name: flag, Listener: listener, ShutdownTimeout: new(requestTimeout), Server: &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       requestTimeout,
		WriteTimeout:      callTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    32 << 10,
		// In HTTP/2, a write deadline cannot end a call whose whole connection is no longer read.
		HTTP2:    &http.HTTP2Config{WriteByteTimeout: headerTimeout},
		ErrorLog: slog.NewLogLogger(logr.ToSlogHandler(ctrl.Log.WithValues("flag", flag)), slog.LevelInfo),
	}}, nil
}
