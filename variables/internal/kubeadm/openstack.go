package kubeadm

// OpenStackIdentity points an OpenStackClusterTemplate at a cloud in a Secret. Machines inherit it from their cluster.
func (e *Editor) OpenStackIdentity(origin Origin, secretName, cloud string) {
	identity := location{"identityRef"}
	e.declareField(origin, identity.child("name"), secretName)
	e.declareField(origin, identity.child("cloudName"), cloud)
	// With any other type the provider would look for another kind of object under the Secret's name.
	if kind := read[string](e.doc, identity.child("type")); kind != "" && kind != "Secret" {
		e.refuse(origin, "names a Secret, and the class's identityRef has the type %s; remove the type from the class, or this field", kind)
	}
}
