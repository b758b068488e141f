package openstack_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"capivara.dev/capivara/internal/controllers/delivery/openstack"
	"capivara.dev/capivara/variables/cluster"
)

// A change to these bytes rewrites the Secret in every workload cluster.
func TestFilesHoldOnlyTheChosenCloud(t *testing.T) {
	keystone := newKeystone(t)
	source := map[string][]byte{"clouds.yaml": []byte(sample(t, "laptop")), "cacert": keystone.ca, "unrelated": []byte("x")}
	for format, want := range map[cluster.CloudConfigFormat]map[string]string{
		cluster.FormatCloudsYAML: {
			"cacert": string(keystone.ca),
			"cloud.conf": `[Global]
ca-file = "/etc/config/cacert"
cloud = "openstack"
clouds-file = "/etc/config/clouds.yaml"
os-endpoint-type = "public"
region = "RegionOne"
use-clouds = "true"

[LoadBalancer]
lb-method = "SOURCE_IP_PORT"
lb-provider = "ovn"
`,
			"clouds.yaml": `clouds:
  "openstack":
    auth:
      auth_url: "https://keystone.example.com:5000/v3/"
      username: "ana"
      password: "s3cret #;\\\"pass"
      user_domain_name: "Corp"
      project_name: "payments"
      project_domain_name: "Corp"
    region_name: "RegionOne"
    interface: "public"
    cacert: "/etc/config/cacert"
`,
		},
		cluster.FormatCloudConf: {
			"cacert": string(keystone.ca),
			"cloud.conf": `[Global]
auth-url = "https://keystone.example.com:5000/v3/"
ca-file = "/etc/config/cacert"
os-endpoint-type = "public"
password = "s3cret #;\\\"pass"
region = "RegionOne"
tenant-domain-name = "Corp"
tenant-name = "payments"
user-domain-name = "Corp"
username = "ana"

[LoadBalancer]
lb-method = "SOURCE_IP_PORT"
lb-provider = "ovn"
`,
		},
	} {
		files, err := openstack.Files(config(cluster.CloudConfig{Format: format, LoadBalancer: cluster.LoadBalancer{Provider: "ovn"}}), source)
		if err != nil {
			t.Fatal(err)
		}
		got := map[string]string{}
		for name, content := range files {
			got[name] = string(content)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", format, diff)
		}
	}
}

func TestOptionsReachTheirReader(t *testing.T) {
	files, err := openstack.Files(config(cluster.CloudConfig{
		MountPath: "/etc/open stack/",
		LoadBalancer: cluster.LoadBalancer{
			Provider: "amphora", FloatingNetworkID: "net", FloatingSubnetID: "floating", SubnetID: "subnet",
			Internal: new(false), CreateMonitor: new(true), ManageSecurityGroups: new(true),
		},
		Sections: map[string]cluster.Section{
			"Global":                       {"region": "RegionOne"},
			"BlockStorage":                 {"ignore-volume-az": "true"},
			"LoadBalancer":                 {"lb-provider": "amphora", "monitor-delay": "5s ; \"not\" a comment\n[Global]"},
			`LoadBalancerClass "internal"`: {"subnet-id": "inside"},
			"Networking":                   {"internal-network-name": "stored"},
		},
		RepeatedOptions: map[string]cluster.RepeatedOptions{
			"Networking": {"internal-network-name": {"z", "stored", `a "b" #c`}, "public-network-name": {"one", "two"}},
			"Unknown":    {"empty": {}},
		},
	}), map[string][]byte{"clouds.yaml": []byte(oneCloud(userLogin))})
	if err != nil {
		t.Fatal(err)
	}
	got, err := readConf(files)
	if err != nil {
		t.Fatal(err)
	}

	var want conf
	g, lb := &want.Global, &want.LoadBalancer
	g.UseClouds, g.CloudsFile, g.Cloud, g.Region = true, "/etc/open stack/clouds.yaml", "openstack", "RegionOne"
	lb.Provider, lb.FloatingNetworkID, lb.FloatingSubnetID, lb.SubnetID = "amphora", "net", "floating", "subnet"
	lb.Internal, lb.CreateMonitor, lb.ManageSecurityGroups = new(false), new(true), new(true)
	lb.MonitorDelay = "5s ; \"not\" a comment\n[Global]"
	want.Networking.InternalNetworkNames, want.Networking.PublicNetworkNames = []string{"stored", "z", `a "b" #c`}, []string{"one", "two"}
	want.BlockStorage.IgnoreVolumeAZ = true
	if class := got.LoadBalancerClass["internal"]; class == nil || class.SubnetID != "inside" {
		t.Errorf("the load balancer class is %+v", class)
	}
	got.LoadBalancerClass = nil
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("cloud.conf (-want +got):\n%s", diff)
	}
}
