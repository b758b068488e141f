// Package version says what this binary was built from, for `capivara version`, the log and the metrics.
package version

import (
	"cmp"
	"runtime"
	"runtime/debug"
)

// Set with -ldflags=-X by releases and images. Other builds use what Go stamps into a binary.
var version, commit string

// Info describes a build.
type Info struct {
	Version, Commit, ClusterAPI, Go string
}

// Get describes this binary.
func Get() Info {
	build, ok := debug.ReadBuildInfo()
	if !ok {
		build = &debug.BuildInfo{}
	}
	return describe(build)
}

func describe(build *debug.BuildInfo) Info {
	const unknown = "unknown"
	info := Info{Version: cmp.Or(version, build.Main.Version, unknown), Commit: cmp.Or(commit, unknown), ClusterAPI: unknown, Go: runtime.Version()}
	for _, setting := range build.Settings {
		if setting.Key == "vcs.revision" {
			info.Commit = cmp.Or(commit, setting.Value)
		}
	}
	for _, module := range build.Deps {
		if module.Path == "sigs.k8s.io/cluster-api" {
			info.ClusterAPI = module.Version
		}
	}
	return info
}
