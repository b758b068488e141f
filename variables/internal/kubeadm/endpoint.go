package kubeadm

import (
	"cmp"
	"net"

	"capivara.dev/capivara/internal/fieldpath"
	"capivara.dev/capivara/variables/internal/document"
)

// EndpointHost returns the host of the control plane endpoint if the class's template names one. Usually it does not:
// Cluster API fills in the Cluster's endpoint later, and gives it to no hook.
func (c *ControlPlane) EndpointHost() string {
	endpoint := document.Read[string](c.editor.doc, c.cluster("controlPlaneEndpoint"))
	if host, _, err := net.SplitHostPort(endpoint); err == nil {
		return host
	}
	return endpoint
}

func (c *ControlPlane) bindPorts() (first, joining fieldpath.Path) {
	return c.editor.kubeadm.Child("initConfiguration", "localAPIEndpoint", "bindPort"),
		c.editor.kubeadm.Child("joinConfiguration", "controlPlane", "localAPIEndpoint", "bindPort")
}

// ClassAPIServerPorts returns where the class has the API server listen, on the first machine and on those that join.
func (c *ControlPlane) ClassAPIServerPorts() (first, joining int) {
	read := func(at fieldpath.Path) int { return int(cmp.Or(document.Read[int64](c.editor.doc, at), 6443)) }
	firstAt, joiningAt := c.bindPorts()
	return read(firstAt), read(joiningAt)
}

// APIServerPort has the API server listen on a port, on every machine.
func (c *ControlPlane) APIServerPort(port int) {
	first, joining := c.bindPorts()
	c.editor.declareField(c.origin, first, int64(port))
	c.editor.declareField(c.origin, joining, int64(port))
}
