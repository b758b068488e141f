package openstack_test

import (
	"bytes"
	"errors"
	"flag"
	"strconv"
	"strings"
	"testing"

	"github.com/gophercloud/gophercloud/v2/openstack/config/clouds"
	"pgregory.net/rapid"

	"capivara.dev/capivara/internal/controllers/delivery/openstack"
	"capivara.dev/capivara/variables/cluster"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, so it can still ask for other cases.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1000"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

// secretOf returns the password or application secret that the files' readers get.
func secretOf(files map[string][]byte) (string, error) {
	c, err := readConf(files)
	if err != nil || !c.Global.UseClouds {
		return c.Global.Password + c.Global.ApplicationCredentialSecret, err
	}
	// With a CA, Parse would look for it under the mount path.
	file := bytes.ReplaceAll(files["clouds.yaml"], []byte("\n    cacert:"), []byte("\n    unread:"))
	options, _, _, err := clouds.Parse(clouds.WithCloudsYAML(bytes.NewReader(file)), clouds.WithCloudName(c.Global.Cloud))
	return options.Password + options.ApplicationCredentialSecret, err
}

func TestAnyPasswordSurvivesBothFormats(t *testing.T) {
	awkward := rapid.SampledFrom([]string{
		" ", "\t", "\n", "\r", "#", ";", `"`, `'`, `\`, `\n`, "=", ": ", "[", "%", "$", "{{", "*", "&", "!", "~",
		"null", "yes", "0123", "1e5", "---", "\u0085", "\u00a0", "\u2028", "\ufeff", "\ufffd", strings.Repeat("long ", 30),
	})
	rapid.Check(t, func(t *rapid.T) {
		secret := strings.Join(rapid.SliceOfN(rapid.OneOf(awkward, awkward, rapid.StringN(1, 3, -1)), 1, 8).Draw(t, "parts"), "")
		field := rapid.SampledFrom([]string{"user_id: a, password: ", "application_credential_id: a, application_credential_secret: "}).Draw(t, "field")
		source := map[string][]byte{"clouds.yaml": []byte(oneCloud(field + strconv.QuoteToASCII(secret)))}
		for _, format := range formats {
			files, err := openstack.Files(config(cluster.CloudConfig{Format: format}), source)
			// gcfg has no way to write these two characters.
			if format == cluster.FormatCloudConf && strings.ContainsAny(secret, "\r\x00") {
				if err == nil {
					t.Fatalf("%q was accepted", secret)
				}
				continue
			}
			if err != nil {
				t.Fatal(err)
			}
			if got, err := secretOf(files); got != secret || err != nil {
				t.Fatalf("%s: got %q, %v; want %q", format, got, err, secret)
			}
		}
	})
}

// Any file gives a refusal, or files that their readers parse and that agree on the credential.
func FuzzCloudsYAML(f *testing.F) {
	for _, name := range []string{"horizon-user", "horizon-application-credential", "laptop"} {
		f.Add([]byte(strings.ReplaceAll(sample(f, name), "cacert:", "verify: no\n    cacert:")))
	}
	f.Add([]byte(oneCloud(userLogin, "regions: [{name: a, values: {auth: {password: !!binary YQ==}}}]")))
	f.Add([]byte("clouds: &a {openstack: &b {<<: *b, regions: [{name: a, values: *b}]}}"))
	f.Fuzz(func(t *testing.T, file []byte) {
		var secrets []string
		for _, format := range formats {
			files, err := openstack.Files(config(cluster.CloudConfig{Format: format}), map[string][]byte{"clouds.yaml": file})
			if errors.As(err, new(*openstack.Error)) {
				continue
			} else if err != nil {
				t.Fatalf("%s: an error of type %T", format, err)
			}
			secret, err := secretOf(files)
			if err != nil || secret == "" {
				t.Fatalf("%s: its reader got %q, %v from\n%s\n%s", format, secret, err, files["cloud.conf"], files["clouds.yaml"])
			}
			secrets = append(secrets, secret)
		}
		if len(secrets) == 2 && secrets[0] != secrets[1] {
			t.Fatalf("the formats disagree: %q", secrets)
		}
	})
}
