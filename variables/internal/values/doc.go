// Package values has every rule about the values of variables: what is valid, what a class locks and limits, and how
// several values merge into the one that is in effect. The hooks, the controllers and the CLI all resolve values here.
//
// A [Definition] says what a variable is, and a [Class] which variables a ClusterClass offers. For one Cluster, a
// [Resolver] gives each variable its [Value] at a [Place], which is the whole Cluster, the control plane or a pool.
//
// A layer is one of the values that are merged at a place. From the weakest to the strongest, the layers are:
//
//  1. The variable's default, if there is no other layer.
//  2. Each [PackValue] that selects the Cluster, in the order of the packs.
//  3. The Cluster's own value, or else the class's setting values.<name>.
//  4. The place's override. It takes the place of 3, unless the class has the setting overrides: Merge.
//  5. Each enforced [PackValue]. A Cluster that contradicts one is refused.
package values
