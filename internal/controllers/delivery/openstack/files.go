// Package openstack turns the clouds.yaml that the infrastructure provider reads into the
// files that the cloud controller manager and Cinder CSI read in the workload cluster.
//
// Those programs understand less of clouds.yaml than OpenStack's command-line tools, and they
// ignore the rest or exit on it. So the file is not copied: one cloud is reduced to what a login
// needs, and written again. No error quotes a value of the file, apart from names of clouds and regions.
package openstack

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"k8s.io/client-go/util/cert"

	"capivara.dev/capivara/internal/certificates"
	"capivara.dev/capivara/variables/cluster"
)

// The keys of the source and of the result. The infrastructure provider defines the first two.
const (
	cloudsKey = "clouds.yaml"
	caKey     = "cacert"
	confKey   = "cloud.conf"
)

// Cause says what the user has to fix.
type Cause int

// The causes of an Error.
const (
	// MissingKey means that the source lacks a file.
	MissingKey Cause = iota
	// Unparsable means that a file of the source is not valid YAML or PEM.
	Unparsable
	// Unusable means that clouds.yaml was read, but gives no login that works in a pod.
	Unusable
	// Contradiction means that the variable's sections disagree with the source.
	Contradiction
)

// Error is the type of every error that Files returns.
type Error struct {
	Cause   Cause
	message string
}

func (e *Error) Error() string { return e.message }

func errorf(cause Cause, format string, args ...any) error {
	return &Error{Cause: cause, message: fmt.Sprintf(format, args...)}
}

// Files returns the data of the Secret that config describes, made from the data of its source.
// The config must have its defaults applied. Equal input gives equal bytes.
//
// With a Contradiction, it also returns the data without the options that are at fault.
func Files(config cluster.CloudConfig, source map[string][]byte) (map[string][]byte, error) {
	file, found := source[cloudsKey]
	if !found {
		return nil, errorf(MissingKey, "it has no key %s", cloudsKey)
	}
	name := config.Credentials.CloudName()
	parsed, err := readCloud(file, name, config.Region)
	if err != nil {
		return nil, err
	}
	chosen, err := parsed.reduce()
	if err != nil {
		return nil, errorf(Unusable, "cloud %q %v", name, err)
	}

	files := map[string][]byte{}
	ca, err := findCA(source[caKey], parsed.CACert, chosen.insecure())
	if err != nil {
		return nil, err
	}
	if ca != nil {
		files[caKey] = ca
		chosen.CACert = text(path.Join(config.MountPath, caKey))
	}
	if config.Format == cluster.FormatCloudsYAML {
		files[cloudsKey], err = writeCloud(name, chosen)
		if err != nil {
			return nil, err
		}
	}
	files[confKey], err = writeConf(config, chosen)
	if files[confKey] == nil {
		return nil, err
	}
	return files, err
}

// findCA returns the certificates to trust, or nil to trust the pod's own CAs. The cloud's cacert
// field usually holds a path on another machine, which tells us only that a CA is needed.
func findCA(fromKey []byte, field text, insecure bool) ([]byte, error) {
	ca := bytes.TrimPrefix(fromKey, []byte("\ufeff"))
	if len(bytes.TrimSpace(ca)) == 0 {
		switch {
		case strings.Contains(string(field), "-----BEGIN"):
			ca = []byte(field)
		case field == "" || insecure:
			return nil, nil
		default:
			return nil, errorf(MissingKey, "the cloud names a cacert file, but there is no key %s: "+
				"add the CA under that key, or remove the line if a public CA signed the endpoints", caKey)
		}
	}
	if _, err := cert.ParseCertsPEM(ca); err != nil {
		if fault := certificates.Fault(string(ca)); fault != "" {
			return nil, errorf(Unparsable, "%s holds PEM whose %s", caKey, fault)
		}
		return nil, errorf(Unparsable, "%s is not a PEM certificate", caKey)
	}
	return ca, nil
}
