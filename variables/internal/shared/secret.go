package shared

// SecretName is the name of a Secret in the Cluster's namespace.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:XValidation:rule=`self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')`,message="must be the name of a Secret; use lower-case letters, digits, hyphens and dots, and start and end each part with a letter or digit"
type SecretName string

// SecretKey is one value of a Secret. Cluster API reads it when it makes a machine; Capivara never does.
type SecretKey struct {
	// name is the name of a Secret in the Cluster's namespace.
	Name SecretName `json:"name" capivara:"secretName" merge:"key"`

	// key is the key in that Secret that holds the value.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[-._a-zA-Z0-9]+$')`,message="must be a key of a Secret; use one or more letters, digits, hyphens, underscores and dots"
	Key string `json:"key" capivara:"secretKey" merge:"key"`
}

// SecretFile is a file's content, held in a Secret.
type SecretFile struct {
	SecretKey `json:",inline"`

	// encoding is `base64` when the Secret's value is itself base64 text, which the node decodes. Any content is safe that
	// way. Without it, the value is copied into the machine's user data with no escaping.
	// +kubebuilder:validation:Enum=base64
	Encoding string `json:"encoding,omitempty"`
}
