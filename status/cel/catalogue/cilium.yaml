# Only some versions write Valid, and only some write it for a policy that is.
- apiVersion: cilium.io/v2
  kinds: [CiliumNetworkPolicy, CiliumClusterwideNetworkPolicy]
  failed: self.condition('Valid').status == 'False'
  failureClass: suspect
  current: "true"

- apiVersion: cilium.io/v2
  kinds: [CiliumLoadBalancerIPPool, CiliumL2AnnouncementPolicy, CiliumLocalRedirectPolicy, CiliumBGPClusterConfig, CiliumBGPPeerConfig]
  current: status.?conditions.orValue([]).all(c, c.status != 'True')
