# When server-side apply removes the last field of an object, it leaves null, even if the manifest has {}. Cluster API then
# refuses the Cluster, and a variable's schema cannot allow null. This policy puts the {} back before Cluster API's webhooks
# run. It needs Kubernetes 1.36.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: capivara-empty-values
spec:
  # Without the policy's change, the worst outcome is that refusal.
  failurePolicy: Ignore
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules:
    - {apiGroups: [cluster.x-k8s.io], apiVersions: [v1beta1, v1beta2], resources: [clusters], operations: [UPDATE]}
  matchConditions:
  - name: changes-the-topology
    expression: object.?spec.?topology != oldObject.?spec.?topology
  - name: is-server-side-apply
    expression: >-
      object.metadata.?managedFields.orValue([]).exists(entry,
        entry.operation == 'Apply' && entry.manager == request.options.?fieldManager.orValue(''))
  # Each variable maps JSON pointers to the new and the old content there.
  variables:
  - name: pools
    expression: >-
      ['machineDeployments', 'machinePools'].transformMapEntry(k, kind,
        object.spec.topology.?workers[?kind].orValue([]).transformMapEntry(i, pool,
          oldObject.spec.topology.?workers[?kind].orValue([]).transformMapEntry(j, old, old.name == pool.name,
            {'/spec/topology/workers/' + kind + '/' + string(i) + '/variables/overrides':
              [pool.?variables.?overrides.orValue([]), old.?variables.?overrides.orValue([])]})))
  - name: cluster
    expression: >-
      {'/spec/topology/variables': [object, oldObject].map(c, c.spec.topology.?variables.orValue([])),
       '/spec/topology/controlPlane/variables/overrides':
         [object, oldObject].map(c, c.spec.topology.?controlPlane.?variables.?overrides.orValue([]))}
  - name: level0
    expression: >-
      [dyn(variables.cluster), dyn(variables.pools)].transformMapEntry(l, lists, lists.transformMapEntry(path, pair,
        pair[0].transformMapEntry(i, new, pair[1].transformMapEntry(j, old, old.name == new.name && type(old.value) == map,
          {path + '/' + string(i) + '/value': [has(new.value) ? new.value : dyn(null), old.value]}))))
  # CEL has no recursion, so each of these goes one level deeper. A list is applied whole, and never gets such a null.
  - name: level1
    expression: >-
      variables.level0.transformMapEntry(path, pair, type(pair[0]) == map,
        pair[0].transformMapEntry(key, new, key in pair[1] && type(pair[1][key]) == map,
          {path + '/' + key.replace('~', '~0').replace('/', '~1'): [new, pair[1][key]]}))
  - name: level2
    expression: >-
      variables.level1.transformMapEntry(path, pair, type(pair[0]) == map,
        pair[0].transformMapEntry(key, new, key in pair[1] && type(pair[1][key]) == map,
          {path + '/' + key.replace('~', '~0').replace('/', '~1'): [new, pair[1][key]]}))
  - name: level3
    expression: >-
      variables.level2.transformMapEntry(path, pair, type(pair[0]) == map,
        pair[0].transformMapEntry(key, new, key in pair[1] && type(pair[1][key]) == map,
          {path + '/' + key.replace('~', '~0').replace('/', '~1'): [new, pair[1][key]]}))
  - name: level4
    expression: >-
      variables.level3.transformMapEntry(path, pair, type(pair[0]) == map,
        pair[0].transformMapEntry(key, new, key in pair[1] && type(pair[1][key]) == map,
          {path + '/' + key.replace('~', '~0').replace('/', '~1'): [new, pair[1][key]]}))
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: >-
        [dyn(variables.level0), dyn(variables.level1), dyn(variables.level2), dyn(variables.level3), dyn(variables.level4)]
          .transformMapEntry(l, level, level)
          .transformList(path, pair, dyn(pair[0]) == null && dyn(pair[1]).size() > 0, JSONPatch{op: 'add', path: path, value: {}})
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: capivara-empty-values
spec:
  policyName: capivara-empty-values
