# One person's file: several clouds, anchors and merge keys, and paths of their own machine.
x-login: &login
  auth_url: https://keystone.example.com:5000/v3/
  username: ana
  password: 's3cret #;\"pass'
  user_domain_name: Corp
  project_domain_name: Corp
clouds:
  staging: &staging
    auth:
      <<: *login
      password: s3cret-of-staging
      project_name: staging
    cacert: /Users/ana/Downloads/corp-ca.pem
    interface: publicURL
    profile: corp
  openstack:
    <<: *staging
    auth:
      <<: *login
      project_name: payments   # the project for production
    regions:
    - name: RegionOne
      values:
        volume_api_version: 3
  broken:
    auth: [not, a, mapping]
