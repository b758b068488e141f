package handlers_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	"sigs.k8s.io/cluster-api/exp/runtime/topologymutation"

	"capivara.dev/capivara/handlers"
)

type generator = func(context.Context, *runtimehooksv1.GeneratePatchesRequest, *runtimehooksv1.GeneratePatchesResponse)

// BenchmarkGeneratePatches times each recorded request from bytes to bytes, beside two yardsticks. The three take turns,
// so that the machine's load and the garbage collector fall on all alike, and the medians are reported.
func BenchmarkGeneratePatches(b *testing.B) {
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("CAPIVARA_REQUESTS"), "*.json"))
	if len(paths) == 0 {
		b.Skip("make bench records the requests")
	}
	walk := typedWalk(b)
	for _, path := range paths {
		body, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		// The typed walk knows only built-in variables.
		canWalk := !strings.HasPrefix(name, "pack-")
		b.Run(name, func(b *testing.B) {
			var decoding, walking, unencoded, ours []time.Duration
			for b.Loop() {
				alone, _ := serve(b, body, nil)
				if canWalk {
					_, walked := serve(b, body, walk)
					walking = append(walking, walked)
				}
				patched, answered := serve(b, body, handlers.Hooks{}.GeneratePatches)
				decoding, unencoded, ours = append(decoding, alone), append(unencoded, patched), append(ours, answered)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(len(body))/1000, "request-KB")
			b.ReportMetric(median(decoding), "decode-ms")
			b.ReportMetric(median(ours), "capivara-ms")
			b.ReportMetric(median(ours)/median(decoding), "x-decode")
			b.ReportMetric(median(unencoded)/median(decoding), "x-decode-unencoded")
			if canWalk {
				b.ReportMetric(median(walking), "walk-ms")
				b.ReportMetric(median(walking)/median(ours), "x-faster-than-walk")
			}
		})
	}
}

// serve does what the SDK's server does with a request, and returns the time before and after encoding the response.
func serve(b *testing.B, body []byte, generate generator) (generated, encoded time.Duration) {
	start := time.Now()
	var request runtimehooksv1.GeneratePatchesRequest
	var response runtimehooksv1.GeneratePatchesResponse
	if err := json.Unmarshal(body, &request); err != nil {
		b.Fatal(err)
	}
	if generate == nil {
		return time.Since(start), 0
	}
	generate(logr.NewContext(b.Context(), logr.Discard()), &request, &response)
	generated = time.Since(start)
	if _, err := json.Marshal(&response); err != nil || response.Status != runtimehooksv1.ResponseStatusSuccess || len(response.Items) < len(request.Items)/2-1 {
		b.Fatalf("%v: %s, with %d patches", err, response.Message, len(response.Items))
	}
	return generated, time.Since(start)
}

func median(times []time.Duration) (milliseconds float64) {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}

// typedWalk is the least that an extension on the SDK's WalkTemplates would do for ntp, users and proxy. It validates
// and quotes nothing, and ignores other variables.
func typedWalk(b *testing.B) generator {
	scheme := runtime.NewScheme()
	if err := errors.Join(bootstrapv1.AddToScheme(scheme), controlplanev1.AddToScheme(scheme)); err != nil {
		b.Fatal(err)
	}
	decoder := serializer.NewCodecFactory(scheme).UniversalDecoder(bootstrapv1.GroupVersion, controlplanev1.GroupVersion)
	return func(ctx context.Context, request *runtimehooksv1.GeneratePatchesRequest, response *runtimehooksv1.GeneratePatchesResponse) {
		topologymutation.WalkTemplates(ctx, decoder, request, response,
			func(_ context.Context, object runtime.Object, values map[string]apiextensionsv1.JSON, _ runtimehooksv1.HolderReference) error {
				var spec *bootstrapv1.KubeadmConfigSpec
				switch template := object.(type) {
				case *controlplanev1.KubeadmControlPlaneTemplate:
					spec = &template.Spec.Template.Spec.KubeadmConfigSpec
				case *bootstrapv1.KubeadmConfigTemplate:
					spec = &template.Spec.Template.Spec
				default:
					return nil
				}
				var proxy struct{ HTTP, HTTPS string }
				var users []struct {
					Name, Sudo        string
					SSHAuthorizedKeys []string
				}
				err := errors.Join(json.Unmarshal(values["ntp"].Raw, &spec.NTP), json.Unmarshal(values["users"].Raw, &users), json.Unmarshal(values["proxy"].Raw, &proxy))
				for _, user := range users {
					spec.Users = append(spec.Users, bootstrapv1.User{Name: user.Name, Sudo: user.Sudo, SSHAuthorizedKeys: user.SSHAuthorizedKeys})
				}
				spec.Files = append(spec.Files, bootstrapv1.File{
					Path:    "/etc/systemd/system/containerd.service.d/proxy.conf",
					Content: "[Service]\nEnvironment=HTTP_PROXY=" + proxy.HTTP + " HTTPS_PROXY=" + proxy.HTTPS + "\n",
				})
				spec.PreKubeadmCommands = append(spec.PreKubeadmCommands, "systemctl daemon-reload", "systemctl restart containerd")
				return err
			})
	}
}

func BenchmarkDiscoverVariables(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		var response runtimehooksv1.DiscoverVariablesResponse
		if (handlers.Hooks{}).DiscoverVariables(b.Context(), &runtimehooksv1.DiscoverVariablesRequest{}, &response); len(response.Variables) == 0 {
			b.Fatal(response.Message)
		}
	}
}
