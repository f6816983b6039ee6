# A listener is Invalid until its certificate has been issued, which is no reason to give up.
- apiVersion: gateway.networking.k8s.io/v1
  kinds: [Gateway, ListenerSet]
  failed: &refused self.condition('Accepted').status == 'False' && self.condition('Accepted').reason in ['InvalidParameters', 'UnsupportedAddress', 'NotAllowed']
  failureClass: suspect
  current: &programmed >-
    self.condition('Accepted').status != 'False' && self.condition('ResolvedRefs').status != 'False' &&
    'True' in [self.condition('Programmed').status, self.condition('Ready').status] &&
    status.?listeners.orValue([]).all(l, l.condition('Conflicted').status != 'True' &&
      ['Accepted', 'ResolvedRefs', 'Programmed'].all(name, l.condition(name).status in ['True', '']))
  message: &listener >-
    status.listeners.map(l, ['ResolvedRefs', 'Accepted', 'Programmed'].filter(name, l.condition(name).status == 'False')
      .map(name, 'listener ' + l.name + ': ' + l.condition(name).reason + ': ' + l.condition(name).message))
      .filter(problems, size(problems) > 0)[0][0]

- apiVersion: gateway.networking.x-k8s.io/v1alpha1
  kind: XListenerSet
  failed: *refused
  failureClass: suspect
  current: *programmed
  message: *listener

# Controllers may leave behind the entry for a parent that an earlier generation named.
- apiVersion: gateway.networking.k8s.io/v1
  kinds: [HTTPRoute, GRPCRoute, TCPRoute, TLSRoute, UDPRoute]
  failed: >-
    status.?parents.orValue([]).exists(p,
      p.?conditions.orValue([]).exists(c, c.status == 'False' &&
        c.?observedGeneration.orValue(metadata.?generation.orValue(0)) >= metadata.?generation.orValue(0) &&
        (c.type == 'ResolvedRefs' || c.type == 'Accepted' &&
          c.reason in ['NotAllowedByListeners', 'NoMatchingListenerHostname', 'NoMatchingParent', 'UnsupportedValue', 'IncompatibleFilters'])))
  failureClass: suspect
  current: >-
    cel.bind(parents, status.?parents.orValue([]).filter(p, p.?conditions.orValue([]).exists(c,
        c.?observedGeneration.orValue(metadata.?generation.orValue(0)) >= metadata.?generation.orValue(0))),
      spec.?parentRefs.orValue([]).all(ref, parents.exists(p, p.parentRef.name == ref.name &&
        [p.parentRef, ref].map(r, r.?namespace.orValue(metadata.?namespace.orValue(''))).distinct().size() == 1)) &&
      parents.all(p, p.condition('Accepted').status == 'True' &&
        p.condition('Programmed').status in ['True', ''] && p.condition('PartiallyInvalid').status != 'True'))
  message: >-
    'waiting for ' + spec.parentRefs.filter(ref, !status.?parents.orValue([]).exists(p, p.parentRef.name == ref.name))[0].name + ' to accept it'

- apiVersion: gateway.networking.k8s.io/v1beta1
  kind: ReferenceGrant
  current: "true"
