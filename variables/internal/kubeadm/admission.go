package kubeadm

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"slices"

	"sigs.k8s.io/yaml"

	"capivara.dev/capivara/variables/internal/shared"
)

const (
	admissionFlag = "admission-control-config-file"
	admissionPath = "/etc/kubernetes/capivara/admission.yaml"
)

// admissionConfiguration has every field of the API server's type.
type admissionConfiguration struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Plugins    []AdmissionPlugin `json:"plugins"`
}

// AdmissionPlugin is one plugin's entry in the admission configuration. Its settings pass through undecoded.
type AdmissionPlugin struct {
	Name          string          `json:"name"`
	Path          string          `json:"path,omitempty"`
	Configuration json.RawMessage `json:"configuration,omitempty"`
}

type admissionChange struct {
	by              *ControlPlane
	plugin, subject string
	change          func(*AdmissionPlugin) error
}

// AdmissionPlugin changes a plugin's entry in the class's admission configuration, or in a new one that all variables share.
// subject is what a message advises to set in the class instead. The error of change continues "since the file ...".
func (c *ControlPlane) AdmissionPlugin(plugin, subject string, change func(*AdmissionPlugin) error) {
	c.editor.admission = append(c.editor.admission, admissionChange{c, plugin, subject, change})
}

// ClassMayConfigure reports whether the class has an admission configuration that has the plugin, or that cannot be read.
func (c *ControlPlane) ClassMayConfigure(plugin string) bool {
	_, configuration, err := c.classAdmission()
	return err != nil || configuration.indexOf(plugin) >= 0
}

// PluginSettings returns the settings in a plugin's entry, or in the class's file that it names. A new entry has none.
func (c *ControlPlane) PluginSettings(plugin AdmissionPlugin) ([]byte, error) {
	if plugin.Configuration != nil || plugin.Path == "" {
		return plugin.Configuration, nil
	}
	inPod := plugin.Path
	if !path.IsAbs(inPod) {
		inPod = path.Join(path.Dir(c.ClassArgument(APIServer, admissionFlag)), inPod)
	}
	file, err := c.ClassFile(c.HostPath(inPod))
	return []byte(file.Content), err
}

func (a admissionConfiguration) indexOf(plugin string) int {
	return slices.IndexFunc(a.Plugins, func(entry AdmissionPlugin) bool { return entry.Name == plugin })
}

// classAdmission returns the class's admission configuration, or an empty one if it has none.
func (c *ControlPlane) classAdmission() (File, admissionConfiguration, error) {
	classPath := c.ClassArgument(APIServer, admissionFlag)
	if classPath == "" {
		return File{Path: admissionPath}, admissionConfiguration{APIVersion: "apiserver.config.k8s.io/v1", Kind: "AdmissionConfiguration"}, nil
	}
	var configuration admissionConfiguration
	file, err := c.ClassFile(c.HostPath(classPath))
	if err == nil && (yaml.UnmarshalStrict([]byte(file.Content), &configuration) != nil || configuration.Kind != "AdmissionConfiguration") {
		err = errors.New("is not an AdmissionConfiguration")
	}
	return file, configuration, err
}

// mergeAdmission declares the file once, with every variable's change.
func (e *Editor) mergeAdmission() {
	if len(e.admission) == 0 {
		return
	}
	slices.SortFunc(e.admission, func(a, b admissionChange) int { return cmp.Compare(a.plugin, b.plugin) })
	c := e.admission[len(e.admission)-1].by
	classPath := c.ClassArgument(APIServer, admissionFlag)
	file, configuration, unreadable := c.classAdmission()
	for _, a := range e.admission {
		if configuration.indexOf(a.plugin) < 0 {
			configuration.Plugins = append(configuration.Plugins, AdmissionPlugin{Name: a.plugin})
		}
		err := unreadable
		if err == nil {
			err = a.change(&configuration.Plugins[configuration.indexOf(a.plugin)])
		}
		if err != nil {
			a.by.Refuse("cannot be merged into the class's admission configuration, since %s %v; set %s there, or make it a plain inline file", classPath, err, a.subject)
		}
	}
	if unreadable != nil {
		return
	}
	file.Content = shared.YAML(configuration)
	if classPath == "" {
		c.APIServerFile(admissionFlag, file)
		return
	}
	c.File(file)
	// Declaring the flag again makes it a conflict if another variable points it at a different file.
	c.Argument(APIServer, admissionFlag, classPath)
}
