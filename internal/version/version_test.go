package version

import (
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestABuildFromACloneDescribesItself(t *testing.T) {
	got := describe(&debug.BuildInfo{
		Main:     debug.Module{Version: "v0.1.0+dirty"},
		Deps:     []*debug.Module{{Path: "sigs.k8s.io/cluster-api", Version: "v1.14.2"}, {Path: "sigs.k8s.io/cluster-api/api", Version: "v1.14.0"}},
		Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: "abc123"}, {Key: "vcs", Value: "git"}},
	})
	if diff := cmp.Diff(Info{Version: "v0.1.0+dirty", Commit: "abc123", ClusterAPI: "v1.14.2", Go: runtime.Version()}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestABuildWithNoStampSaysSo(t *testing.T) {
	if diff := cmp.Diff(Info{Version: "unknown", Commit: "unknown", ClusterAPI: "unknown", Go: runtime.Version()}, describe(&debug.BuildInfo{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
