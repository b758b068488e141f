package openstack

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"capivara.dev/capivara/internal/truncate"
)

// text is a YAML scalar as it was typed. An unquoted 0123 or yes does not become a number or a boolean.
type text string

// MarshalYAML quotes every value, so that no YAML parser reads it as a number or a boolean.
func (t text) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: string(t)}, nil
}

// cloud is an entry of clouds.yaml as people write it.
type cloud struct {
	Auth               auth     `yaml:"auth"`
	AuthType           text     `yaml:"auth_type"`
	IdentityAPIVersion text     `yaml:"identity_api_version"`
	Profile            text     `yaml:"profile"`
	OldProfile         text     `yaml:"cloud"`
	RegionName         text     `yaml:"region_name"`
	Regions            []region `yaml:"regions"`
	Interface          text     `yaml:"interface"`
	EndpointType       text     `yaml:"endpoint_type"`
	Verify             text     `yaml:"verify"`
	CACert             text     `yaml:"cacert"`
}

type auth struct {
	URL                         text `yaml:"auth_url,omitempty"`
	ApplicationCredentialID     text `yaml:"application_credential_id,omitempty"`
	ApplicationCredentialName   text `yaml:"application_credential_name,omitempty"`
	ApplicationCredentialSecret text `yaml:"application_credential_secret,omitempty"`
	Username                    text `yaml:"username,omitempty"`
	UserID                      text `yaml:"user_id,omitempty"`
	Password                    text `yaml:"password,omitempty"`
	UserDomainID                text `yaml:"user_domain_id,omitempty"`
	UserDomainName              text `yaml:"user_domain_name,omitempty"`
	ProjectID                   text `yaml:"project_id,omitempty"`
	ProjectName                 text `yaml:"project_name,omitempty"`
	TenantID                    text `yaml:"tenant_id,omitempty"`
	TenantName                  text `yaml:"tenant_name,omitempty"`
	ProjectDomainID             text `yaml:"project_domain_id,omitempty"`
	ProjectDomainName           text `yaml:"project_domain_name,omitempty"`
	DomainID                    text `yaml:"domain_id,omitempty"`
	DomainName                  text `yaml:"domain_name,omitempty"`
	DefaultDomain               text `yaml:"default_domain,omitempty"`
	TrustID                     text `yaml:"trust_id,omitempty"`
}

// region is a name, or a name with values that override the cloud's.
type region struct {
	Name   text      `yaml:"name"`
	Values yaml.Node `yaml:"values"`
}

func (r *region) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&r.Name)
	}
	type fields region
	return node.Decode((*fields)(r))
}

// readCloud returns the named cloud with the values of one region applied. Other clouds are not decoded, so
// a mistake in one of them does no harm.
func readCloud(file []byte, name, regionName string) (cloud, error) {
	entries, err := readEntries(file)
	if err != nil {
		return cloud{}, err
	}
	entry, found := entries[name]
	switch {
	case len(entries) == 0:
		return cloud{}, errorf(Unusable, "%s has no cloud under a top-level key clouds", cloudsKey)
	case !found:
		return cloud{}, errorf(Unusable, "%s has no cloud %q: set cloud in the credentials to one of %s",
			cloudsKey, name, listNames(slices.Sorted(maps.Keys(entries))))
	}
	var c cloud
	if err := entry.Decode(&c); err != nil {
		return cloud{}, unparsable(err)
	}
	return c.inRegion(name, text(regionName))
}

func readEntries(file []byte) (map[string]yaml.Node, error) {
	entries := map[string]yaml.Node{}
	decoder := yaml.NewDecoder(bytes.NewReader(file))
	for {
		var document struct {
			Clouds map[string]yaml.Node `yaml:"clouds"`
		}
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			return nil, unparsable(err)
		}
		for _, name := range slices.Sorted(maps.Keys(document.Clouds)) {
			entry := document.Clouds[name]
			// A wrongly indented line may end up here. It may hold a password, so it must not be listed as a cloud's name.
			if cmp.Or(entry.Alias, &entry).Kind != yaml.MappingNode {
				continue
			}
			if _, repeated := entries[name]; repeated {
				return nil, errorf(Unparsable, "%s defines the cloud %q a second time at line %d", cloudsKey, name, entry.Line)
			}
			entries[name] = entry
		}
	}
}

func (c cloud) inRegion(cloudName string, chosen text) (cloud, error) {
	chosen = cmp.Or(chosen, c.RegionName)
	var names []string
	for _, r := range c.Regions {
		if r.Name != "" && !slices.Contains(names, string(r.Name)) {
			names = append(names, string(r.Name))
		}
	}
	if chosen == "" && len(names) > 1 {
		return cloud{}, errorf(Unusable, "cloud %q has several regions: set cloudConfig.region to one of %s", cloudName, listNames(names))
	}
	if chosen == "" && len(names) == 1 {
		chosen = text(names[0])
	}
	if i := slices.IndexFunc(c.Regions, func(r region) bool { return r.Name == chosen }); i >= 0 {
		if values := c.Regions[i].Values; !values.IsZero() {
			if err := values.Decode(&c); err != nil {
				return cloud{}, unparsable(err)
			}
		}
	}
	c.RegionName = chosen
	return c, nil
}

var errorLine = regexp.MustCompile(`^yaml: (?:unmarshal errors:\s+)?line (\d+):`)

// unparsable keeps only the place and the kind of a YAML error, since its text may quote a password.
func unparsable(err error) error {
	place := ""
	if match := errorLine.FindStringSubmatch(err.Error()); match != nil {
		place = " near line " + match[1]
	} else if strings.HasPrefix(err.Error(), "yaml: found character") {
		place = " near line 1" // The parser leaves out the number of the first line.
	}
	switch {
	case strings.Contains(err.Error(), "already defined"), strings.Contains(err.Error(), "already set"):
		return errorf(Unparsable, "%s repeats a key%s: keep one of the two", cloudsKey, place)
	case errors.As(err, new(*yaml.TypeError)):
		return errorf(Unparsable, "%s has a value of the wrong kind%s: check the indentation, and put quotes around passwords", cloudsKey, place)
	default:
		return errorf(Unparsable, "%s is not valid YAML%s: indent with ordinary spaces, not tabs or no-break spaces, and put quotes around passwords", cloudsKey, place)
	}
}

func listNames(names []string) string { return strings.Join(truncate.List(names, 20), ", ") }

// writeCloud returns a clouds.yaml with one cloud, so it also works for programs that do not name a cloud.
func writeCloud(name string, chosen login) ([]byte, error) {
	var file bytes.Buffer
	encoder := yaml.NewEncoder(&file)
	encoder.SetIndent(2)
	err := encoder.Encode(map[string]map[text]login{"clouds": {text(name): chosen}})
	if cmp.Or(err, encoder.Close()) != nil {
		return nil, errorf(Unusable, "cloud %q has a value that cannot be written as YAML", name)
	}
	return file.Bytes(), nil
}
