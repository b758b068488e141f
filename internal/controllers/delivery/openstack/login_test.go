package openstack_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"capivara.dev/capivara/internal/controllers/delivery/openstack"
	"capivara.dev/capivara/variables/cluster"
)

func sample(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

const (
	password    = `password: 's3cret #;\"pass'`
	userLogin   = `username: ana, user_domain_name: Corp, project_id: 0123456701234567, ` + password
	application = `application_credential_id: 21dced0fd20347869b93710d2b98aae0, application_credential_secret: s3cret-of-the-application`
)

// oneCloud returns a clouds.yaml whose cloud has these fields in auth and these lines beside it.
func oneCloud(auth string, lines ...string) string {
	return "clouds:\n  openstack:\n    auth: {auth_url: 'https://keystone.example.com:5000/v3', " + auth + "}\n    " + strings.Join(lines, "\n    ") + "\n"
}

func TestFilesLogInAsPeopleWriteThem(t *testing.T) {
	keystone := newKeystone(t)
	const regionOne = "region_name: RegionOne"
	horizon := sample(t, "horizon-user")
	for name, tc := range map[string]struct {
		file     string
		encode   func([]byte) []byte
		ca       func([]byte) []byte
		region   string
		endpoint string
	}{
		"Horizon's user download":           {file: horizon},
		"Horizon's application credential":  {file: sample(t, "horizon-application-credential")},
		"anchors, profile and laptop paths": {file: sample(t, "laptop")},
		"byte order mark and CRLF":          {file: "\ufeff" + strings.ReplaceAll(horizon, "\n", "\r\n")},
		"UTF-16": {file: "\ufeff" + horizon, encode: func(file []byte) []byte {
			encoded, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(string(file))))
			return encoded
		}},
		"JSON":                        {file: `{"clouds": {"openstack": {"region_name": "RegionOne", "auth": {"auth_url": "https://keystone.example.com:5000", "user_id": "1e5", "password": "s3cret #;\\\"pass", "project_id": "0123456701234567"}}}}`},
		"a later document":            {file: "---\n---\nclouds: {other: {}}\n---\n" + horizon},
		"IDs that look like numbers":  {file: oneCloud("user_id: 1e5, project_id: 0123456701234567, "+password, regionOne)},
		"everything named twice":      {file: oneCloud("user_id: 1e5, user_domain_id: 007, project_name: payments, project_domain_id: 007, project_domain_name: Corp, "+userLogin, regionOne)},
		"one domain for both":         {file: oneCloud("username: ana, project_name: payments, domain_name: Corp, "+password, regionOne)},
		"default domain and a tenant": {file: oneCloud("username: ana, tenant_name: payments, default_domain: 007, "+password, regionOne)},
		"trust":                       {file: oneCloud("trust_id: yes, "+userLogin, regionOne)},
		"application credential with a project left over":  {file: oneCloud("project_id: 42, username: ana, "+application, regionOne)},
		"application credential with a password left over": {file: oneCloud("password: old, "+application, regionOne, "auth_type: v3applicationcredential")},
		"application credential by name":                   {file: oneCloud("username: ana, user_domain_id: 007, application_credential_name: ccm, application_credential_secret: s3cret-of-the-application", regionOne)},
		"internalURL":                                      {file: oneCloud(userLogin, regionOne, "endpoint_type: internalURL"), endpoint: "RegionOne/internal"},
		"a chosen region":                                  {file: oneCloud(userLogin, "regions: [RegionOne, RegionTwo]"), region: "RegionTwo", endpoint: "RegionTwo/public"},
		"a chosen region over the file's":                  {file: oneCloud(userLogin, regionOne), region: "RegionTwo", endpoint: "RegionTwo/public"},
		"region_name among regions":                        {file: oneCloud(userLogin, "regions: [RegionOne, RegionTwo]", "region_name: RegionTwo"), endpoint: "RegionTwo/public"},
		"a region's own values": {
			file:   oneCloud("username: ana, user_domain_name: Corp, project_id: 42, "+password, "regions: [RegionOne, {name: RegionTwo, values: {interface: internal, auth: {project_id: 0123456701234567}}}]"),
			region: "RegionTwo", endpoint: "RegionTwo/internal",
		},
		"verify false, and a CA that is not there": {file: oneCloud(userLogin, regionOne, "verify: False", "cacert: ~/ca.pem"), ca: func([]byte) []byte { return []byte("\n") }},
		"a CA saved on Windows": {file: horizon, ca: func(ca []byte) []byte {
			return append([]byte("\ufeff"), bytes.ReplaceAll(ca, []byte("\n"), []byte("\r\n"))...)
		}},
		"a CA pasted into the file": {
			file: oneCloud(userLogin, regionOne, `cacert: "`+strings.ReplaceAll(string(keystone.ca), "\n", `\n`)+`"`),
			ca:   func([]byte) []byte { return nil },
		},
	} {
		for _, format := range formats {
			t.Run(name+"/"+string(format), func(t *testing.T) {
				source := map[string][]byte{"clouds.yaml": keystone.at(tc.file), "cacert": keystone.ca}
				if tc.encode != nil {
					source["clouds.yaml"] = tc.encode(source["clouds.yaml"])
				}
				if tc.ca != nil {
					source["cacert"] = tc.ca(keystone.ca)
				}
				dir := t.TempDir()
				files, err := openstack.Files(config(cluster.CloudConfig{Format: format, MountPath: dir, Region: tc.region}), source)
				if err != nil {
					t.Fatal(err)
				}
				endpoint, err := logIn(t, dir, files)
				if want := "https://127.0.0.1/" + cmp.Or(tc.endpoint, "RegionOne/public") + "/"; err != nil || endpoint != want {
					t.Errorf("logging in gave %q, %v; want %q. The files:\n%s\n%s", endpoint, err, want, files["cloud.conf"], files["clouds.yaml"])
				}
			})
		}
	}
}

func TestLoginFailsWithoutTheCAOrThePassword(t *testing.T) {
	keystone := newKeystone(t)
	for want, source := range map[string]map[string][]byte{
		"unknown authority": {"clouds.yaml": keystone.at(oneCloud(userLogin))},
		"401":               {"clouds.yaml": keystone.at(oneCloud("user_id: 1e5, project_id: 0123456701234567, password: wrong")), "cacert": keystone.ca},
	} {
		for _, format := range formats {
			dir := t.TempDir()
			files, err := openstack.Files(config(cluster.CloudConfig{Format: format, MountPath: dir}), source)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := logIn(t, dir, files); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: logging in gave %v, want %q", format, err, want)
			}
		}
	}
}
