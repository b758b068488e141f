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

// certificate is the serving certificate, which follows its files once started, with the TLS flags.
type certificate struct {
	*certwatcher.CertWatcher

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
	config := &tls.Config{MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"}, GetCertificate: c.GetCertificate}
	for _, apply := range c.options {
		apply(config)
	}
	return config
}

// hookConfig is config, with client certificates required if there is a CA for them.
func (c *certificate) hookConfig() (*tls.Config, error) {
	if c.clientCAPath == "" {
		return c.config(), nil
	}
	// Handshakes are rare, and reading the CA for each lets it be replaced without a restart.
	forClient := func(*tls.ClientHelloInfo) (*tls.Config, error) {
		pool, err := cert.NewPool(c.clientCAPath)
		if err != nil {
			return nil, fmt.Errorf("--webhook-client-ca-name: %w", err)
		}
		config := c.config()
		config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, pool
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
