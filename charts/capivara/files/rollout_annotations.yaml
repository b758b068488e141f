# Two annotations of a Cluster decide when it takes a change under a RolloutPolicy. This policy keeps a Cluster's owner from
# editing them. It asks for a right and names no ServiceAccount, so Capivara passes wherever it runs, and so do
# `capivara rollout admit`, `clusterctl move` and a restore from a backup.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: capivara-system-rollout-annotations
spec:
  failurePolicy: Fail
  # The defaults are written out, because this field is applied as a whole, and they would show as drift.
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
    # With all versions, no request needs Cluster API's conversion webhook. The status subresource cannot change annotations.
    - {apiGroups: [cluster.x-k8s.io], apiVersions: ["*"], resources: [clusters], operations: [CREATE, UPDATE], scope: "*"}
  # For any other request, the authorizer is not called.
  matchConditions:
  - name: changes-an-annotation
    expression: >-
      ['capivara.dev/rollout', 'capivara.dev/admit'].exists(key,
      object.metadata.?annotations[?key] != (oldObject == null ? optional.none() : oldObject.metadata.?annotations[?key]))
  - name: is-not-being-deleted
    expression: oldObject == null || !has(oldObject.metadata.deletionTimestamp)
  validations:
  - expression: authorizer.group('capivara.dev').resource('rolloutpolicies').check('patch').allowed()
    reason: Forbidden
    message: >-
      only those who may patch RolloutPolicies can add, change or remove the annotations capivara.dev/rollout and
      capivara.dev/admit. Leave both out of your manifest, and use kubectl apply rather than kubectl replace, which would
      remove them. To take a change early, ask the fleet's operator to run `capivara rollout admit`
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: capivara-system-rollout-annotations
spec:
  policyName: capivara-system-rollout-annotations
  validationActions: [Deny]
