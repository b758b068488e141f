package value

// SecretName is the name of a Secret in the Cluster's namespace.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
type SecretName string

// SecretKey is one value of a Secret. Cluster API reads it when it makes a machine; Capivara never does.
type SecretKey struct {
	// name is a Secret in the Cluster's namespace.
	Name SecretName `json:"name" capivara:"secretName"`

	// key is a key of that Secret.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	Key string `json:"key" capivara:"secretKey"`
}

// SecretFile is a file's content, held in a Secret.
type SecretFile struct {
	SecretKey `json:",inline"`

	// encoding is `base64` when the Secret's value is itself base64 text, which the node decodes. Any content is safe
	// that way; without it, the value enters the machine's user data unescaped.
	// +kubebuilder:validation:Enum=base64
	Encoding string `json:"encoding,omitempty"`
}
