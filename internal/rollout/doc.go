// Package rollout decides when each Cluster gets a change of its class's settings. It calls no API server and has no clock.
//
// Cluster API has no gate for a change that is not an upgrade. The one way to hold it back with no side effect is to keep
// giving the old answer. So each version of the settings is stored as a SettingsRevision, and an annotation on the Cluster,
// its [State], says which one the control plane and each pool have. The annotation arrives in the hook's request, so all
// replicas give the same answer.
//
// Two functions move it. [Policy.Schedule] looks at all Clusters of a policy, and says whose turn it is. [Step.Advance] takes
// one Cluster through its control plane and its pools. Cluster API's conditions look current for a while after such an
// edit, so the hook stamps each template with its revision, and only a stamp shows that a change has arrived.
package rollout
