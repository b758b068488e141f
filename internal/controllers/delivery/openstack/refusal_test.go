package openstack_test

import (
	"errors"
	"strings"
	"testing"

	"capivara.dev/capivara/internal/controllers/delivery/openstack"
	"capivara.dev/capivara/variables/cluster"
)

func TestRefusalsNameTheCauseAndQuoteNoSecret(t *testing.T) {
	block := func(line string) string {
		return "clouds:\n  openstack:\n    auth:\n      auth_url: https://keystone.example.com\n      user_id: ana\n" + line + "\n"
	}
	for name, tc := range map[string]struct {
		file, ca string
		config   cluster.CloudConfig
		cause    openstack.Cause
		want     string
	}{
		"no file": {cause: openstack.MissingKey, want: "no key clouds.yaml"},
		"no CA":   {file: sample(t, "laptop"), cause: openstack.MissingKey, want: "no key cacert"},
		"a damaged CA": {
			file: oneCloud(userLogin), ca: "# s3cret\n-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n",
			cause: openstack.Unparsable, want: "cacert holds PEM whose certificate 1, at line 2, is not a whole certificate",
		},
		"a CA that is no CA":             {file: oneCloud(userLogin), ca: "s3cret", cause: openstack.Unparsable, want: "cacert is not a PEM certificate"},
		"a cloud.conf":                   {file: "[Global]\npassword=s3cret\n", cause: openstack.Unparsable, want: "clouds.yaml"},
		"an openrc":                      {file: "export OS_PASSWORD=s3cret\n", cause: openstack.Unparsable, want: "wrong kind near line 1"},
		"a code fence":                   {file: "```yaml\n" + oneCloud(userLogin), cause: openstack.Unparsable, want: "not valid YAML near line 1"},
		"a tab":                          {file: block("\tpassword: s3cret"), cause: openstack.Unparsable, want: "not valid YAML near line"},
		"a password like *alias":         {file: block("      password: *s3cret"), cause: openstack.Unparsable, want: "put quotes around passwords"},
		"a password like {map}":          {file: block("      password: {s3cret}"), cause: openstack.Unparsable, want: "wrong kind near line 6"},
		"a password with a tag":          {file: block("      password: !!int s3cret"), cause: openstack.Unparsable, want: "put quotes around passwords"},
		"two passwords":                  {file: block("      password: s3cret\n      password: s3cret2"), cause: openstack.Unparsable, want: "repeats a key near line 7"},
		"a cloud twice":                  {file: oneCloud(userLogin) + "---\n" + oneCloud(userLogin), cause: openstack.Unparsable, want: `"openstack" a second time`},
		"only a comment":                 {file: "# s3cret\n", cause: openstack.Unusable, want: "no cloud under a top-level key clouds"},
		"another cloud":                  {file: "clouds: {prod: {}, dev: {}, s3cret: }", cause: openstack.Unusable, want: `no cloud "openstack": set cloud in the credentials to one of dev, prod`},
		"no password":                    {file: block(""), cause: openstack.Unusable, want: "no auth.password, which Horizon leaves out"},
		"a token":                        {file: block("      token: s3cret\n    auth_type: v3token"), cause: openstack.Unusable, want: "auth_type"},
		"half an application credential": {file: oneCloud("application_credential_id: a"), cause: openstack.Unusable, want: "no auth.application_credential_secret"},
		"its other half":                 {file: oneCloud("application_credential_secret: s3cret"), cause: openstack.Unusable, want: "no auth.application_credential_id"},
		"no user":                        {file: oneCloud(password), cause: openstack.Unusable, want: "no auth.username"},
		"no domain":                      {file: oneCloud("username: ana, " + password), cause: openstack.Unusable, want: "no auth.user_domain_name"},
		"no auth":                        {file: "clouds: {openstack: {region_name: a}}", cause: openstack.Unusable, want: "no auth.auth_url"},
		"a URL without a scheme":         {file: "clouds: {openstack: {auth: {auth_url: 'ana:s3cret@keystone'}}}", cause: openstack.Unusable, want: "not an http or https URL"},
		"a profile with the URL":         {file: "clouds: {openstack: {profile: corp, auth: {" + userLogin + "}}}", cause: openstack.Unusable, want: "leaves auth.auth_url to its profile"},
		"several regions":                {file: oneCloud(userLogin, "regions: [GRA, {name: SBG}]"), cause: openstack.Unusable, want: "set cloudConfig.region to one of GRA, SBG"},
		"an unknown interface":           {file: oneCloud(userLogin, "interface: s3cret"), cause: openstack.Unusable, want: "not public, internal or admin"},
		"an unknown verify":              {file: oneCloud(userLogin, "verify: s3cret"), cause: openstack.Unusable, want: "neither true nor false"},
		"a carriage return in cloud.conf": {
			file: block(`      password: "s3cret\r"`), config: cluster.CloudConfig{Format: cluster.FormatCloudConf},
			cause: openstack.Unusable, want: "password holds a carriage return",
		},
		"sections against the file": {
			file:   oneCloud(userLogin, "region_name: GRA"),
			config: cluster.CloudConfig{Sections: map[string]cluster.Section{"Global": {"region": "SBG"}}},
			cause:  openstack.Contradiction, want: "sections.Global.region contradicts",
		},
	} {
		t.Run(name, func(t *testing.T) {
			source := map[string][]byte{"cacert": []byte(tc.ca)}
			if tc.file != "" {
				source["clouds.yaml"] = []byte(tc.file)
			}
			_, err := openstack.Files(config(tc.config), source)
			refusal, ok := errors.AsType[*openstack.Error](err)
			if !ok || refusal.Cause != tc.cause || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "s3cret") {
				t.Errorf("got %#v, want cause %d with %q and no secret", err, tc.cause, tc.want)
			}
		})
	}
}
