package server

import (
	"crypto/tls"
	"fmt"
	"path/filepath"
	"time"

	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/cluster-api/util/flags"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
)

// certificate is the serving certificate. Once started, it is reloaded when its files change.
type certificate struct {
	*certwatcher.CertWatcher

	// options apply the TLS flags to a configuration.
	options      []func(*tls.Config)
	clientCAPath string
}

func loadCertificate(o Options) (*certificate, error) {
	options, _, err := flags.GetManagerOptions(o.Manager)
	if err != nil {
		return nil, fmt.Errorf("TLS flags: %w", err)
	}
	watcher, err := certwatcher.New(filepath.Join(o.CertDir, o.CertName), filepath.Join(o.CertDir, o.KeyName))
	if err != nil {
		return nil, fmt.Errorf("--webhook-cert-dir must hold the serving certificate as %s and %s: %w", o.CertName, o.KeyName, err)
	}
	c := &certificate{CertWatcher: watcher, options: options}
	if o.ClientCAName != "" {
		c.clientCAPath = filepath.Join(o.CertDir, o.ClientCAName)
	}
	return c, nil
}

func (c *certificate) config() *tls.Config {
	config := &tls.Config{NextProtos: []string{"h2", "http/1.1"}, GetCertificate: c.GetCertificate}
	for _, apply := range c.options {
		apply(config)
	}
	return config
}

// hookConfig is like config, but requires a client certificate if a client CA is set.
func (c *certificate) hookConfig() (*tls.Config, error) {
	if c.clientCAPath == "" {
		return c.config(), nil
	}
	// The CA is read for each handshake, so it can be replaced without a restart. Handshakes are rare.
	forClient := func(*tls.ClientHelloInfo) (*tls.Config, error) {
		pool, err := cert.NewPool(c.clientCAPath)
		if err != nil {
			return nil, fmt.Errorf("--webhook-client-ca-name: %w", err)
		}
		config := c.config()
		config.ClientAuth = tls.RequireAndVerifyClientCert
		config.ClientCAs = pool
		return config, nil
	}
	config, err := forClient(nil)
	if err != nil {
		return nil, err
	}
	config.GetConfigForClient = forClient
	return config, nil
}

func (c *certificate) expiry() time.Time {
	current, _ := c.GetCertificate(nil)
	return current.Leaf.NotAfter
}
