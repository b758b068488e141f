package node_test

import (
	"os/exec"
	"strings"
	"testing"

	hook "capivara.dev/capivara/internal/testutil/testhook"
	"capivara.dev/capivara/internal/testutil/testnode"
	"capivara.dev/capivara/internal/testutil/testprogram"
)

func userWith(key, sudo string) hook.Cluster {
	return hook.Cluster{Values: hook.Values{"users": `[{"name": "ops", "sshAuthorizedKeys": [` + hook.JSON(key) + `], "sudo": ` + hook.JSON(sudo) + `}]`}}
}

func TestLineBreakAtTheEndOfAKeyOrARuleIsDropped(t *testing.T) {
	const key, sudo = "ssh-ed25519 AAAAEXAMPLE ops@example.com", "ALL=(ALL) NOPASSWD: ALL"
	for _, end := range []string{"\n", "\r\n", "\n\n"} {
		eachFormat(t, userWith(key+end, sudo+end), func(t *testing.T, cluster hook.Cluster) {
			plain := userWith(key, sudo)
			plain.Ignition = cluster.Ignition
			if got, want := cluster.Unwarned(t).Spec(hook.Worker), plain.Patch(t).Spec(hook.Worker); got != want {
				t.Errorf("with %q at the end, the template is:\n%s", end, got)
			}
		})
	}
	userWith(key+"\n"+key+"\n", sudo).Refused(t, "must be one key on one line")
	userWith("\n", sudo).Refused(t, "must be one key on one line")
}

func TestWeAgreeWithOpenSSHOnWhichKeysAreMistakes(t *testing.T) {
	keygen := testprogram.Find(t, "ssh-keygen")
	for _, keyType := range []string{"ed25519", "ecdsa", "rsa"} {
		root := testnode.NewRoot(t)
		if output, err := exec.Command(keygen, "-q", "-t", keyType, "-N", "", "-C", "ops", "-f", root.Path("/key")).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		file := root.Text("/key.pub")
		words := strings.Fields(file)
		name, data := words[0], words[1]
		const invisible, notAKey, short = "holds a no-break space or an invisible", "is not an SSH public key", "is cut short"
		for line, fault := range map[string]string{
			file: "", name + " " + data: "", " " + name + "\t" + data + "\tZoë\u00a0at home": "",
			`restrict,command="echo \"é\" ssh-rsa b",from="10.0.0.0/8" ` + file: "",

			name + "\u00a0" + data: invisible, name + " " + data + "\u00a0ops": invisible, "\ufeff" + file: invisible,
			name + " " + data[:40] + "\u200b" + data[40:]: invisible,
			data: notAKey, "~/.ssh/id_ed25519.pub": notAKey, name + data: notAKey, `"` + name + " " + data + `"`: notAKey,
			name + " " + data[:60] + " " + data[60:]: short, name + " " + data[:len(data)-8]: short,
		} {
			root.Write("/authorized_keys", line)
			if err := exec.Command(keygen, "-l", "-f", root.Path("/authorized_keys")).Run(); (err == nil) != (fault == "") {
				t.Errorf("ssh-keygen says %v of %q", err, line)
			}
			if cluster := userWith(line, "ALL=ALL"); fault == "" {
				cluster.Unwarned(t)
			} else {
				cluster.Refused(t, "users[0].sshAuthorizedKeys[0]: "+fault)
			}
		}
	}
}

func TestInvisibleCharacterInASudoRuleIsAMistake(t *testing.T) {
	userWith("ssh-ed25519 AAAA", "ALL=/bin/systemctl\u00a0status").Refused(t, "users[0].sudo: holds a no-break space")
	userWith("ssh-ed25519 AAAA", "ALL=ALL # why\u00a0not").Unwarned(t)
}
