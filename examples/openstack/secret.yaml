# The one copy of the credential. The infrastructure provider reads it as it is,
# and Capivara makes the workload cluster's files from it.
apiVersion: v1
kind: Secret
metadata:
  name: openstack
  labels:
    capivara.dev/deliver: "true"
    clusterctl.cluster.x-k8s.io/move: "true"
stringData:
  # For a private CA, add its PEM under the key cacert.
  clouds.yaml: |
    clouds:
      openstack:
        auth_type: v3applicationcredential
        auth:
          auth_url: https://keystone.example.com:5000/v3
          application_credential_id: 21dced0fd20347869b93710d2b98aae0
          application_credential_secret: replace-me
        region_name: RegionOne
