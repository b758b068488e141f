package node_test

import (
	"fmt"
	"strings"
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
)

func TestSysctlPatternsAreWrittenAndApplied(t *testing.T) {
	cluster := hook.Cluster{Values: hook.Values{"node": `{sysctls: {
	  "net.ipv4.conf.lxc*.rp_filter": "0", "net.ipv4.conf.lxc0.rp_filter": "2", "net.ipv4.conf.cali?.rp_filter": "0", "-vm.absent": "1",
	  "net.ipv4.conf.eth[0-1]/100.rp_filter": "3", "net/ipv4/conf/eth2.*/rp_filter": "4", net.ipv4.ip_local_port_range: "1024  65000"}}`}}
	eachFormat(t, cluster, func(t *testing.T, cluster hook.Cluster) {
		root := install(t, worker(t, cluster))
		want := map[string]string{"lxc0": "2\n", "lxc_health": "0\n", "eth0": "1\n", "eth0.100": "3\n", "eth2.100": "4\n"}
		for name := range want {
			root.Write("/proc/sys/net/ipv4/conf/"+name+"/rp_filter", "1\n")
		}
		root.BootFails("the kernel has no net/ipv4/ip_local_port_range")

		root.Write("/proc/sys/net/ipv4/ip_local_port_range", "")
		root.MustBoot()
		for name, value := range want {
			if got := root.Text("/proc/sys/net/ipv4/conf/" + name + "/rp_filter"); got != value {
				t.Errorf("%s has %q, want %q", name, got, value)
			}
		}
		if got := root.Text("/proc/sys/net/ipv4/ip_local_port_range"); got != "1024  65000\n" {
			t.Errorf("the range is %q", got)
		}
		if file := root.Text("/etc/sysctl.d/zz-capivara.conf"); !strings.Contains(file, "\nnet.ipv4.conf.lxc*.rp_filter = 0\n") {
			t.Errorf("systemd gets:\n%s", file)
		}
	})
}

func TestSysctlPatternsAreCheckedLikeNames(t *testing.T) {
	hook.Refusals(t, "node", map[string]string{
		"{sysctls: {'kernel.panic_on_o*': '0'}}":              "is set back to 1 by the kubelet",
		"{sysctls: {'-kernel.panic': '0'}}":                   "is set back to 10 by the kubelet",
		"{sysctls: {'net.ipv4.conf.[a.b': '0'}}":              "a [ without a ]",
		"{sysctls: {'net/../../etc/pass*': '0'}}":             "has an empty part",
		"{sysctls: {'*.a': '0'}}":                             "keys must be sysctl names",
		"{sysctls: {vm.swappiness: '0', vm/swappiness: '1'}}": "is another way to write vm.swappiness",
	})
}

func TestASlashAfterADotIsPartOfAnInterfacesName(t *testing.T) {
	const vlan = "{sysctls: {net.ipv4.conf.eth0/100.rp_filter: '0', %s: '1'}}"
	hook.Cluster{Values: hook.Values{"node": fmt.Sprintf(vlan, "net/ipv4/conf/eth0.100/rp_filter")}}.Refused(t, "is another way to write")
	hook.Cluster{Values: hook.Values{"node": fmt.Sprintf(vlan, "-net/ipv4/conf/eth0/100/rp_filter")}}.Patch(t)
	hook.Cluster{Values: hook.Values{"node": "{sysctls: {net.//.//.etc.pass*: '0'}}"}}.Refused(t, "has an empty part")
}
