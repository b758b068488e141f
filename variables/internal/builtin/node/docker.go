package node

import (
	"slices"
	"strconv"
	"strings"
)

// Each method in this file returns the fields that are set and that Cluster API's Docker provider would ignore, with
// what it does instead. ignition says whether it imitates Ignition or cloud-init.

// IgnoredByDocker returns the servers.
func (n NTP) IgnoredByDocker(bool) map[string]string {
	if len(n.Servers) == 0 {
		return nil
	}
	return map[string]string{"servers": "leaves its machines on the host's clock"}
}

// IgnoredByDocker returns each user that would be created.
func (u Users) IgnoredByDocker(bool) map[string]string {
	ignored := map[string]string{}
	for _, user := range u {
		if user.Name != "default" {
			ignored["["+string(user.Name)+"]"] = "creates no users"
		}
	}
	return ignored
}

// dockerKubeletFlags are the flags that the provider writes over all others, if it imitates cloud-init.
var dockerKubeletFlags = map[string]string{
	"cgroup-root":             "/kubelet",
	"eviction-hard":           "nodefs.available<0%,nodefs.inodesFree<0%,imagefs.available<0%",
	"fail-swap-on":            "false",
	"image-gc-high-threshold": "100",
	"runtime-cgroups":         "/system.slice/containerd.service",
}

func setsItsOwn(flag string) string { return "sets the kubelet's --" + flag + " itself" }

// IgnoredByDocker returns the fields that the provider's flags override.
func (k Kubelet) IgnoredByDocker(ignition bool) map[string]string {
	if ignition {
		return nil
	}
	ignored := map[string]string{}
	for _, threshold := range k.EvictionHard {
		// The provider's flag turns all signals off.
		if threshold != "0%" {
			ignored["evictionHard"] = setsItsOwn("eviction-hard")
		}
	}
	if k.FailSwapOn != nil && strconv.FormatBool(*k.FailSwapOn) != dockerKubeletFlags["fail-swap-on"] {
		ignored["failSwapOn"] = setsItsOwn("fail-swap-on")
	}
	if percent := k.ImageGCHighThresholdPercent; percent != nil && strconv.Itoa(int(*percent)) != dockerKubeletFlags["image-gc-high-threshold"] {
		ignored["imageGCHighThresholdPercent"] = setsItsOwn("image-gc-high-threshold")
	}
	return ignored
}

// IgnoredByDocker returns the flags that the provider overwrites, and those that need Jinja.
func (e ExtraArgs) IgnoredByDocker(ignition bool) map[string]string {
	if ignition {
		return nil
	}
	ignored := map[string]string{}
	for name, setting := range e.Kubelet {
		if own, overwritten := dockerKubeletFlags[name]; overwritten && string(setting) != own {
			ignored["kubelet."+name] = setsItsOwn(name)
		}
	}
	if len(e.KubeletJinja) > 0 {
		ignored["kubeletJinja"] = "expands no Jinja"
	}
	return ignored
}

// IgnoredByDocker returns the fields of files that the provider does not apply.
func (s Setup) IgnoredByDocker(ignition bool) map[string]string {
	ignored := map[string]string{}
	for _, file := range s.Files {
		// A file in a home folder gets its owner from a boot command.
		needsOwner := !slices.Contains([]string{"", "root", "root:root"}, file.Owner) && !strings.HasPrefix(file.Path, "/home/")
		if ignition && needsOwner {
			ignored["files["+file.Path+"].owner"] = "sets no owner under Ignition"
		}
		if !ignition && file.Jinja {
			ignored["files["+file.Path+"].jinja"] = "expands no Jinja"
		}
	}
	return ignored
}
