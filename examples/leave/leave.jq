# Makes a class that needs no extension, for one Cluster. docs/leaving.md has the steps.
# The input is what `capivara render -o json` prints for that Cluster. $classes holds its class, in v1beta2.

# Cluster API sets its own labels and annotations again.
def own_metadata:
  {labels, annotations}
  | map_values(. // {} | with_entries(select(.key | test("^(topology\\.)?cluster\\.x-k8s\\.io/") | not)))
  | with_entries(select(.value != {}));

# Removes the object at a path if nothing is left in it.
def tidy(path): if path == {} then del(path) else . end;

def without_fields_from_the_cluster:
  del(.replicas, .version, .rollout.after, (.machineTemplate | (., .spec) | (.infrastructureRef, .readinessGates)))
  | if .machineTemplate.metadata then .machineTemplate.metadata |= own_metadata else . end
  | tidy(.rollout) | tidy(.machineTemplate.spec) | tidy(.machineTemplate.metadata) | tidy(.machineTemplate);

def as_template($name):
  {apiVersion, metadata: {$name}} +
  if .kind | endswith("Template") then {kind, spec}
  else {kind: (.kind + "Template"), spec: {template: ({metadata: (.metadata | own_metadata), spec: (.spec // {})} | tidy(.metadata))}}
  end;

def reference: {apiVersion, kind, name: .metadata.name};

$classes[0] as $class
| .items as $objects
| def find($ref): first($objects[] | select(.kind == $ref.kind and .metadata.name == $ref.name));
  [$objects[] | select(.kind == "Cluster")]
| if length == 1 then .[0] else error("render must be given exactly one Cluster") end
| . as $cluster
| ($cluster.metadata.name + "-plain") as $name
| (find($cluster.spec.infrastructureRef) | as_template($name)) as $infrastructure
| find($cluster.spec.controlPlaneRef) as $rendered
| ($rendered | .spec |= without_fields_from_the_cluster | as_template($name)) as $controlPlane
| [$rendered.spec.machineTemplate | .spec.infrastructureRef // .infrastructureRef // empty | find(.) | as_template($name)] as $machines

# Each pool gets a worker class of its own name, since overrides may have made it differ from the others.
| [ ["machineDeployments", "deployment"], ["machinePools", "pool"]
    | . as [$list, $word]
    | $cluster.spec.topology.workers[$list][]?
    | . as $pool
    | first($objects[] | select(.metadata.labels["topology.cluster.x-k8s.io/\($word)-name"] == $pool.name) | .spec.template.spec | select(.bootstrap.configRef))
    | {
        $list, $pool,
        bootstrap: (find(.bootstrap.configRef) | as_template("\($name)-\($pool.name)-bootstrap")),
        infrastructure: (find(.infrastructureRef) | as_template("\($name)-\($pool.name)"))
      }
  ] as $pools

| ($class.spec
    | del(.variables, .patches, .workers)
    | .infrastructure.templateRef = ($infrastructure | reference)
    | .controlPlane.templateRef = ($controlPlane | reference)
    | reduce $machines[] as $template (.; .controlPlane.machineInfrastructure.templateRef = ($template | reference))
    | reduce $pools[] as $p (.; .workers[$p.list] += [
        $class.spec.workers[$p.list][] | select(.class == $p.pool.class)
        | .class = $p.pool.name
        | .bootstrap.templateRef = ($p.bootstrap | reference)
        | .infrastructure.templateRef = ($p.infrastructure | reference)
      ])
  ) as $spec
| {
    apiVersion: "v1", kind: "List",
    items: [
      $infrastructure, $controlPlane, $machines[], ($pools[] | .bootstrap, .infrastructure),
      {apiVersion: $class.apiVersion, kind: "ClusterClass", metadata: {$name}, $spec}
    ]
  }
