// Setup fetches Kubernetes' programs and builds Cluster API's, so that no test spends its time limit on that.
package main

import (
	"fmt"
	"os"

	"capivara.dev/capivara/internal/testutil/programs"
)

func main() {
	for _, provide := range []func() (string, error){
		programs.Kubernetes, programs.CoreManager, programs.BootstrapManager, programs.ControlPlaneManager,
		programs.Clusterctl, programs.Capivara,
	} {
		if _, err := provide(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}
