package node

import (
	"capivara.dev/capivara/variables/internal/kubeadm"
	"capivara.dev/capivara/variables/internal/shared"
)

// NTP sets the time servers of every node. They are added to the class's servers, and time synchronisation is turned on.
//
// cloud-init skips this without an error on a distribution that its `ntp` module does not list, such as Amazon Linux in
// cloud-init 22.4. There, write the time daemon's configuration with nodeSetup.
// +capivara:variable
type NTP struct {
	// servers are host names or IP addresses.
	// +kubebuilder:validation:MaxItems=16
	Servers []Host `json:"servers,omitempty"`
}

// Host is a host name or an IP address.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:XValidation:rule=`isIP(self) || self.matches('^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?([.][A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*[.]?$')`,message="must be a host name or an IP address"
type Host string

// Declare adds the servers.
func (n NTP) Declare(node *kubeadm.Node) { node.NTPServers(shared.Strings(n.Servers)) }

// Bypasses has nothing, since the enforced servers stay in the list.
func (NTP) Bypasses() shared.Bypasses { return shared.Bypasses{"servers": nil} }

// AboutNTP holds the documentation that does not come from the schema.
var AboutNTP = shared.About{
	Rollout: shared.RollsNodes,
	Verified: "The real bootstrap provider's user data passes cloud-init's schema and Ignition's parser. On a guest, chrony has the servers as its " +
		"sources. None of them answers.",
	Example: `servers: [time.example.com, 10.0.0.123]`,
}
