# Shaped like the file that Horizon offers for a new application credential,
# blank lines included.

clouds:

  openstack:
    
    auth:
      
      auth_url: https://keystone.example.com:5000/v3
      
      application_credential_id: "21dced0fd20347869b93710d2b98aae0"
      application_credential_secret: "s3cret-of-the-application"
    
      
        
    region_name: "RegionOne"
        
      
    interface: "public"
    identity_api_version: 3
    auth_type: "v3applicationcredential"
