package kubeadm

import (
	"cmp"
	"embed"
	"slices"
	"strings"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/variables/internal/document"
	"capivara.dev/capivara/variables/internal/values"
)

// Phase is when a boot step runs.
type Phase int

// The phases, in order. The unexported ones belong to the editor.
const (
	// accounts and lateFiles complete what cloud-init does before any command.
	accounts Phase = iota
	lateFiles
	// Trust and Proxy come before the class's commands, which may download.
	Trust
	Proxy
	classPreKubeadm
	Kernel
	Setup
	// Configure comes after the class's commands, which may install containerd or write its configuration.
	Configure
	restart
	beforeKubeadm

	afterKubeadm
	// Joined is for a step that needs the cluster.
	Joined
	classPostKubeadm
	PostSetup
	// Last is for a step that interrupts the control plane endpoint, which the commands before it may use.
	Last
)

type step struct {
	origin  values.Origin
	phase   Phase
	command string
}

// Script is a shell script that runs on the node.
type Script struct{ name, text string }

//go:embed scripts
var scripts embed.FS

// ReadScript reads a script from the folder scripts, with the scripts that it includes before it. It drops comment
// lines: they would use up user data, and editing one would roll machines. It panics if a file is missing.
func ReadScript(files embed.FS, name string, includes ...string) Script {
	var text strings.Builder
	text.WriteString("#!/bin/sh\n")
	for _, file := range append(includes, name) {
		source, err := files.ReadFile("scripts/" + file)
		if err != nil {
			panic(err)
		}
		for line := range strings.Lines(string(source)) {
			if trimmed := strings.TrimSpace(line); trimmed != "" && trimmed[0] != '#' {
				text.WriteString(line)
			}
		}
	}
	return Script{name: name, text: text.String()}
}

// Script writes a script to the node and runs it.
func (n *Node) Script(phase Phase, script Script, args ...string) {
	path := "/etc/capivara/" + script.name
	n.File(File{Path: path, Permissions: "0700", Content: script.text})
	n.run(phase, script.name, "sh", append([]string{path}, args...))
}

// Run runs a program.
func (n *Node) Run(phase Phase, program string, args ...string) { n.run(phase, program, program, args) }

// Shell runs a user's command in the shell that runs the class's commands and kubeadm.
func (n *Node) Shell(phase Phase, command string) {
	if strings.ContainsFunc(command, breaksYAMLBlock) {
		n.Refuse("holds a control character other than a line feed or a tab; remove it")
	}
	// The shell ignores set -e on the left of ||, so the status is tested afterwards. If set -e does end the shell,
	// nothing more is printed, so a line that names the command comes first.
	label := n.origin.Variable + n.origin.Field
	step := "echo 'capivara: running " + label + "' >&2; eval " + shellWord(command) + "; [ $? = 0 ]" + orStop(label)
	n.checkLength(step, maxCommandCharacters)
	n.addStep(phase, step)
}

const maxCommandCharacters = 10240

func (n *Node) run(phase Phase, label, program string, args []string) {
	words := []string{program}
	for _, arg := range args {
		words = append(words, shellWord(arg))
	}
	command := strings.Join(words, " ") + orStop(label)
	n.checkLength(command, maxCommandCharacters)
	n.addStep(phase, command)
}

// orStop makes a failure stop the boot, where cloud-init would carry on and join a node that is not fully set up.
func orStop(label string) string { return " || { echo 'capivara: " + label + " failed' >&2; exit 1; }" }

func (n *Node) addStep(phase Phase, command string) {
	n.editor.steps = append(n.editor.steps, step{origin: n.origin, phase: phase, command: command})
}

// ExportToCommands gives the variables in a file to all later boot commands, but not to kubeadm, which would copy
// some of them into the control plane's pods.
func (n *Node) ExportToCommands(phase Phase, path string, names []string) {
	export := "set -a; . " + shellWord(path) + "; set +a"
	n.addStep(phase, export)
	n.addStep(beforeKubeadm, "unset "+strings.Join(names, " "))
	n.addStep(afterKubeadm, export)
}

var restartScript = ReadScript(scripts, "restart.sh")

// RestartRuntime restarts the container runtime once all variables have configured it.
func (n *Node) RestartRuntime() {
	// With no variable's name, the script has the same position in the files, whichever variables ask for it.
	n.editor.Node(values.Origin{Variable: "", Label: n.origin.Label}).Script(restart, restartScript)
}

func (e *Editor) mergeSteps() {
	slices.SortStableFunc(e.steps, func(a, b step) int {
		return cmp.Or(cmp.Compare(a.phase, b.phase), cmp.Compare(a.origin.Variable, b.origin.Variable))
	})
	e.steps = slices.CompactFunc(e.steps, func(a, b step) bool { return a.phase == restart && b.phase == restart })

	split := slices.IndexFunc(e.steps, func(s step) bool { return s.phase >= afterKubeadm })
	if split < 0 {
		split = len(e.steps)
	}
	pre, post := e.steps[:split], e.steps[split:]
	e.mergeCommands(e.kubeadm.Child("preKubeadmCommands"), classPreKubeadm, pre)

	// The proxy's variables are exported again only if a command follows. As the last command, the export would hide
	// kubeadm's exit status from cloud-init.
	at := e.kubeadm.Child("postKubeadmCommands")
	if len(post) > 0 && (post[len(post)-1].phase > afterKubeadm || len(document.Read[[]any](e.doc, at)) > 0) {
		e.mergeCommands(at, classPostKubeadm, post)
	}
}

// mergeCommands puts steps before and after the class's commands, taking out those that an earlier pass left there.
func (e *Editor) mergeCommands(at fieldpath.Path, classPhase Phase, steps []step) {
	if len(steps) == 0 {
		return
	}
	var before, after []string
	for _, s := range steps {
		if s.phase < classPhase {
			before = append(before, s.command)
		} else {
			after = append(after, s.command)
		}
	}
	class := slices.DeleteFunc(document.ReadList[string](e.doc, at), func(command string) bool {
		return slices.Contains(before, command) || slices.Contains(after, command)
	})
	merged := slices.Concat(before, class, after)
	e.checkCount(steps[len(steps)-1].origin, "command", len(merged), 1000)
	e.doc.Set(at, jsonList(merged))
}
