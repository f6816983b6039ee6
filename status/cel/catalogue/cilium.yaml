# Only some versions write Valid, and only some write it for a policy that is.
- apiVersion: cilium.io/v2
  kinds: [CiliumNetworkPolicy, CiliumClusterwideNetworkPolicy]
  failed: self.condition('Valid').status == 'False'
  failureClass: suspect
  current: "true"

# Every condition of these names a fault.
- apiVersion: cilium.io/v2
  kinds: [CiliumLoadBalancerIPPool, CiliumL2AnnouncementPolicy, CiliumBGPClusterConfig, CiliumBGPPeerConfig]
  inProgress: status.?conditions.orValue([]).exists(c, c.status == 'True')
  current: "true"

- apiVersion: cilium.io/v2
  kind: CiliumLocalRedirectPolicy
  current: "true"
