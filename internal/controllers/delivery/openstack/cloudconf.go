package openstack

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"capivara.dev/capivara/variables/cluster"
)

const globalSection = "Global"

type section map[string]text

// gcfg, which parses cloud.conf, accepts only these four escapes, so strconv.Quote cannot be used.
var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`)

func writeConf(config cluster.CloudConfig, chosen login) ([]byte, error) {
	sections := map[string]section{
		globalSection:  globalOptions(config, chosen),
		"LoadBalancer": loadBalancerOptions(config.LoadBalancer),
	}
	for _, generated := range sections {
		maps.DeleteFunc(generated, func(_ string, value text) bool { return value == "" })
	}
	contradiction := addSections(sections, config.Sections)
	conf, err := encodeConf(withRepeatedOptions(sections, config.RepeatedOptions))
	return conf, cmp.Or(err, contradiction)
}

// optionLists holds the values of each option of one section.
type optionLists map[string][]text

// withRepeatedOptions returns each section that has an option.
func withRepeatedOptions(sections map[string]section, repeated map[string]cluster.RepeatedOptions) map[string]optionLists {
	all := map[string]optionLists{}
	add := func(name, option string, value text) {
		if all[name] == nil {
			all[name] = optionLists{}
		}
		if !slices.Contains(all[name][option], value) {
			all[name][option] = append(all[name][option], value)
		}
	}
	for name, options := range sections {
		for option, value := range options {
			add(name, option, value)
		}
	}
	for name, options := range repeated {
		for option, values := range options {
			for _, value := range values {
				add(name, option, text(value))
			}
		}
	}
	return all
}

func encodeConf(sections map[string]optionLists) ([]byte, error) {
	var conf bytes.Buffer
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(sections)), func(name string) bool { return name == globalSection })
	for i, name := range slices.Insert(names, 0, globalSection) {
		if i > 0 {
			conf.WriteByte('\n')
		}
		fmt.Fprintf(&conf, "[%s]\n", name)
		for _, option := range slices.Sorted(maps.Keys(sections[name])) {
			for _, value := range sections[name][option] {
				// gcfg silently drops a carriage return, and fails on a NUL or on invalid UTF-8.
				if strings.ContainsAny(string(value), "\r\x00") || !utf8.ValidString(string(value)) {
					return nil, errorf(Unusable, "%s holds a carriage return, a NUL or bytes that are not UTF-8, which %s cannot carry: "+
						"change it, or for a credential use format CloudsYAML", option, confKey)
				}
				fmt.Fprintf(&conf, "%s = \"%s\"\n", option, escaper.Replace(string(value)))
			}
		}
	}
	return conf.Bytes(), nil
}

// addSections leaves out each option that contradicts a generated one, and reports the first.
func addSections(sections map[string]section, extra map[string]cluster.Section) (contradiction error) {
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		if sections[name] == nil {
			sections[name] = section{}
		}
		for _, option := range slices.Sorted(maps.Keys(extra[name])) {
			value := text(extra[name][option])
			if generated, found := sections[name][option]; found && generated != value {
				contradiction = cmp.Or(contradiction, errorf(Contradiction, "sections.%s.%s contradicts the value generated for it: remove it from sections", name, option))
				continue
			}
			sections[name][option] = value
		}
	}
	return contradiction
}

func globalOptions(config cluster.CloudConfig, l login) section {
	// Even with a clouds.yaml, TLS verification and the Keystone trust are read only from cloud.conf.
	options := section{
		"region":           l.RegionName,
		"os-endpoint-type": l.Interface,
		"ca-file":          l.CACert,
		"trust-id":         l.Auth.TrustID,
	}
	if l.insecure() {
		options["tls-insecure"] = "true"
	}
	if config.Format == cluster.FormatCloudsYAML {
		options["use-clouds"] = "true"
		options["clouds-file"] = text(path.Join(config.MountPath, cloudsKey))
		options["cloud"] = text(config.Credentials.CloudName())
		return options
	}
	maps.Copy(options, section{
		"auth-url":                      l.Auth.URL,
		"application-credential-id":     l.Auth.ApplicationCredentialID,
		"application-credential-name":   l.Auth.ApplicationCredentialName,
		"application-credential-secret": l.Auth.ApplicationCredentialSecret,
		"username":                      l.Auth.Username,
		"user-id":                       l.Auth.UserID,
		"password":                      l.Auth.Password,
		"user-domain-id":                l.Auth.UserDomainID,
		"user-domain-name":              l.Auth.UserDomainName,
		"tenant-id":                     l.Auth.ProjectID,
		"tenant-name":                   l.Auth.ProjectName,
		"tenant-domain-id":              l.Auth.ProjectDomainID,
		"tenant-domain-name":            l.Auth.ProjectDomainName,
		"domain-id":                     l.Auth.DomainID,
		"domain-name":                   l.Auth.DomainName,
	})
	return options
}

func loadBalancerOptions(lb cluster.LoadBalancer) section {
	if lb.Provider == "ovn" {
		// ovn has no other method, and the cloud controller manager defaults to a different one.
		lb.Method = cmp.Or(lb.Method, "SOURCE_IP_PORT")
	}
	return section{
		"lb-provider":            text(lb.Provider),
		"lb-method":              text(lb.Method),
		"floating-network-id":    text(lb.FloatingNetworkID),
		"floating-subnet-id":     text(lb.FloatingSubnetID),
		"subnet-id":              text(lb.SubnetID),
		"internal-lb":            boolText(lb.Internal),
		"create-monitor":         boolText(lb.CreateMonitor),
		"manage-security-groups": boolText(lb.ManageSecurityGroups),
	}
}

func boolText(value *bool) text {
	if value == nil {
		return ""
	}
	return text(strconv.FormatBool(*value))
}
