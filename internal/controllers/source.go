package controllers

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

	"capivara.dev/capivara/internal/controllers/desired"
	"capivara.dev/capivara/internal/openstack"
	"capivara.dev/capivara/variables/cluster"
)

// deliverLabel is the consent of a source's owner. Without it the data is not even read.
const deliverLabel = "capivara.dev/deliver"

// content returns the payload of an entry, or else the problem that its user has to mend.
func (r *round) content(ctx context.Context, entry desired.Delivery) (payload, *outcome, error) {
	source, problem, err := r.readSource(ctx, entry.Source)
	if source == nil {
		return nil, problem, err
	}
	content, problem := r.wrap(entry, source)
	if problem != nil {
		return nil, outcomef(problem.reason, "Secret %s: %s", source.Name, problem.message), nil
	}
	if size := content.size(); size > corev1.MaxSecretSize {
		return nil, outcomef(reasonTooLarge, "Secret %s makes a payload of %d bytes, and a Secret holds at most %d: "+
			"deliver fewer keys in one entry", source.Name, size, corev1.MaxSecretSize), nil
	}
	return content, nil, nil
}

func (r *round) readSource(ctx context.Context, name string) (*corev1.Secret, *outcome, error) {
	if err := r.values.CheckSecretName(name); err != nil {
		return nil, outcomef(reasonSourceNotAllowed, "Secret %s: %v", name, err), nil
	}
	consents := func(reader client.Reader, source client.Object) (*outcome, error) {
		switch err := reader.Get(ctx, r.key(name), source); {
		case apierrors.IsNotFound(err):
			return outcomef(reasonSourceMissing, "Secret %s does not exist: create it in namespace %s, with the label %s=true",
				name, r.cluster.Namespace, deliverLabel), nil
		case err != nil:
			return nil, fmt.Errorf("reading Secret %s: %w", name, err)
		case source.GetLabels()[deliverLabel] != "true":
			return outcomef(reasonLabelMissing, "Secret %s lacks the label %s=true: add it, or have the Secret's operator add it",
				name, deliverLabel), nil
		}
		return nil, nil
	}
	if problem, err := consents(r.client, secretMetadata()); problem != nil || err != nil {
		return nil, problem, err
	}
	// The label is checked again on the very version whose data is used.
	source := &corev1.Secret{}
	if problem, err := consents(r.live, source); problem != nil || err != nil {
		return nil, problem, err
	}
	return source, nil, nil
}

func (r *round) wrap(entry desired.Delivery, source *corev1.Secret) (payload, *outcome) {
	if entry.CloudConfig != nil {
		files, err := openstack.Files(*entry.CloudConfig, source.Data)
		if err != nil {
			return nil, outcomef(openStackReason(err), "%v", err)
		}
		return secretPayload(entry.Target, corev1.SecretTypeOpaque, files), nil
	}
	data, problem := chooseKeys(source.Data, entry.Secret.Keys)
	if problem != nil {
		return nil, problem
	}
	if entry.Secret.Format == cluster.FormatManifests {
		return manifestsPayload(data, r.entries)
	}
	return secretPayload(entry.Target, deliveredType(source.Type, data), data), nil
}

func openStackReason(err error) reason {
	if failed, ok := errors.AsType[*openstack.Error](err); ok {
		switch failed.Cause {
		case openstack.MissingKey:
			return reasonKeyMissing
		case openstack.Unparsable:
			return reasonUnparsable
		case openstack.Contradiction:
			return reasonInvalidVariable
		case openstack.Unusable:
		}
	}
	return reasonCloudUnusable
}

func chooseKeys(data map[string][]byte, keys []string) (map[string][]byte, *outcome) {
	if len(data) == 0 {
		// An operator may create its Secret before it can fill it. That must not empty the copy.
		return nil, outcomef(reasonKeyMissing, "it has no keys: fill it, or check its operator")
	}
	if len(keys) == 0 {
		return data, nil
	}
	chosen := map[string][]byte{}
	for _, key := range keys {
		value, found := data[key]
		if !found {
			return nil, outcomef(reasonKeyMissing, "it has no key %s: add it, or choose among %s",
				key, strings.Join(slices.Sorted(maps.Keys(data)), ", "))
		}
		chosen[key] = value
	}
	return chosen, nil
}

// deliveredType keeps the source's type if an API server would accept it with just these keys.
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
