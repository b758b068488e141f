package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"capivara.dev/capivara/internal/testutil/fixture"
)

// exactPack takes the place of the example's pack.
const exactPack = `
apiVersion: capivara.dev/v1alpha1
kind: VariablePack
metadata: {name: acme-v1}
spec:
  targets:
  - {name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AcmeMachineTemplate}
  variables:
  - {name: size, schema: {type: string}, sets: [machines.labels.hour], value: "'hour-' + string(timestamp(0).getHours('Local'))"}
  - {name: diskGiB, sets: [machines.disk.sizeGiB]}
  - {name: serial, schema: {type: integer}, sets: [machines.serial]}
  values:
  - {name: fleet, set: {serial: 9007199254740993}}
`

func TestTheCLIKeepsLargeIntegersAndIgnoresItsTimeZone(t *testing.T) {
	t.Parallel()
	for command, wanted := range map[string][]string{
		"render":         {"serial: 9007199254740993", "hour: hour-0"},
		"values":         {"9007199254740993"},
		"values -o json": {"9007199254740993"},
	} {
		args := append(strings.Fields(command), "-f", "../examples/pack/class.yaml", "-f", "../examples/pack/cluster.yaml", "-f", "-")
		cmd := exec.CommandContext(t.Context(), fixture.CapivaraBinary(t), args...)
		cmd.Stdin, cmd.Env = strings.NewReader(exactPack), append(os.Environ(), "TZ=Asia/Tokyo")
		output, err := cmd.CombinedOutput()
		for _, want := range wanted {
			if err != nil || !strings.Contains(string(output), want) {
				t.Errorf("%s gives %v, and lacks %q:\n%s", command, err, want, output)
			}
		}
	}
}
