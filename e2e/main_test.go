// Package e2e tests Capivara under Cluster API's real controllers. The tests share one management cluster and have a
// namespace each; only those that stop a process start another.
package e2e

import (
	"os"
	"testing"

	"capivara.dev/capivara/internal/testutil/fixture"
)

func TestMain(m *testing.M) { os.Exit(fixture.Main(m)) }
