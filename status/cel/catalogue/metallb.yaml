# Settings, with at most some counters for a status.
- apiVersion: metallb.io/v1beta1
  kinds: [IPAddressPool, L2Advertisement, BGPAdvertisement, BGPPeer, BFDProfile, Community]
  current: "true"
