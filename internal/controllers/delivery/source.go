package delivery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"capivara.dev/capivara/internal/controllers/delivery/openstack"
	"capivara.dev/capivara/internal/controllers/percluster"
	"capivara.dev/capivara/variables/cluster"
)

// deliverLabel is how the owner of a source consents to its delivery. Without it, the data is not read.
const deliverLabel = "capivara.dev/deliver"

// loadData reads the entry's source and returns the data of its payload.
func (s *reconcileState) loadData(ctx context.Context, e *entry) (payloadData, error) {
	if err := s.values.CheckSecretName(e.Source); err != nil {
		return nil, e.failSource(reasonSourceNotAllowed, "%v", err)
	}
	// The label is checked in the cache first, and then again on the version whose data is used.
	if err := s.getSource(ctx, s.Client, e, percluster.SecretMetadata()); err != nil {
		return nil, err
	}
	source := &corev1.Secret{}
	if err := s.getSource(ctx, s.APIReader, e, source); err != nil {
		return nil, err
	}
	data, err := s.convert(e, source)
	if err != nil {
		return nil, err
	}
	if size := data.size(); size > corev1.MaxSecretSize {
		return nil, e.fail(reasonTooLarge, "Secret %s makes a payload of %d bytes, and a Secret holds at most %d: "+
			"deliver fewer keys in one entry", e.Source, size, corev1.MaxSecretSize)
	}
	return data, nil
}

// getSource reads the entry's source, and fails unless it has deliverLabel.
func (s *reconcileState) getSource(ctx context.Context, reader client.Reader, e *entry, source client.Object) error {
	switch err := reader.Get(ctx, s.key(e.Source), source); {
	case apierrors.IsNotFound(err):
		return e.fail(reasonSourceMissing, "Secret %s does not exist: create it in namespace %s, with the label %s=true",
			e.Source, s.cluster.Namespace, deliverLabel)
	case err != nil:
		return fmt.Errorf("reading Secret %s: %w", e.Source, err)
	case !consents(source):
		return e.fail(reasonLabelMissing, "Secret %s lacks the label %s=true: add it, or have the Secret's operator add it", e.Source, deliverLabel)
	}
	return nil
}

// convert makes payload data from the source, in the entry's format.
func (s *reconcileState) convert(e *entry, source *corev1.Secret) (payloadData, error) {
	if e.CloudConfig != nil {
		files, err := openstack.Files(*e.CloudConfig, source.Data)
		if refusal, ok := errors.AsType[*openstack.Error](err); ok {
			err = e.failSource(openStackReasons[refusal.Cause], "%v", err)
		}
		// An option that contradicts the source is reported, but does not hold up a new credential that is enforced.
		if files == nil || err != nil && !e.Enforced {
			return nil, err
		}
		return secretData(e.Target, corev1.SecretTypeOpaque, files), nil
	}
	values, err := e.chooseKeys(source.Data)
	if err != nil {
		return nil, err
	}
	if e.Secret.Format == cluster.FormatManifests {
		return e.manifestsData(values)
	}
	return secretData(e.Target, deliveredType(source.Type, values), values), nil
}

var openStackReasons = map[openstack.Cause]percluster.Reason{
	openstack.MissingKey:    reasonKeyMissing,
	openstack.Unparsable:    reasonUnparsable,
	openstack.Unusable:      reasonCloudUnusable,
	openstack.Contradiction: percluster.InvalidVariable,
}

func (e *entry) chooseKeys(values map[string][]byte) (map[string][]byte, error) {
	if len(values) == 0 {
		// An operator may create its Secret before it can fill it. That must not empty the copy.
		return nil, e.failSource(reasonKeyMissing, "it has no keys: fill it, or check its operator")
	}
	if len(e.Secret.Keys) == 0 {
		return values, nil
	}
	chosen := map[string][]byte{}
	for _, key := range e.Secret.Keys {
		value, found := values[key]
		if !found {
			return nil, e.failSource(reasonKeyMissing, "it has no key %s: add it, or choose among %s",
				key, strings.Join(slices.Sorted(maps.Keys(values)), ", "))
		}
		chosen[key] = value
	}
	return chosen, nil
}

// deliveredType keeps the source's type if an API server would accept it with only these keys.
func deliveredType(source corev1.SecretType, data map[string][]byte) corev1.SecretType {
	has := func(key string) bool { _, found := data[key]; return found }
	satisfied := true
	switch source {
	case corev1.SecretTypeTLS:
		satisfied = has(corev1.TLSCertKey) && has(corev1.TLSPrivateKeyKey)
	case corev1.SecretTypeDockerConfigJson:
		satisfied = has(corev1.DockerConfigJsonKey)
	case corev1.SecretTypeDockercfg:
		satisfied = has(corev1.DockerConfigKey)
	case corev1.SecretTypeBasicAuth:
		satisfied = has(corev1.BasicAuthUsernameKey) || has(corev1.BasicAuthPasswordKey)
	case corev1.SecretTypeSSHAuth:
		satisfied = has(corev1.SSHAuthPrivateKey)
	case corev1.SecretTypeServiceAccountToken:
		satisfied = false // It would need a ServiceAccount of the workload cluster.
	default:
	}
	if !satisfied {
		return corev1.SecretTypeOpaque
	}
	return source
}
