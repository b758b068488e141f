# Shaped like the file that Horizon offers under API Access: a comment block,
# unquoted IDs, and no password until its owner adds one.
clouds:
  openstack:
    auth:
      auth_url: https://keystone.example.com:5000
      username: "ana"
      password: "s3cret #;\\\"pass"
      project_id: 0123456701234567
      project_name: "payments"
      user_domain_name: "Corp"
    regions:
    - RegionOne
    interface: "public"
    identity_api_version: 3
