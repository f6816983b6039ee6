# Each of Gatekeeper's pods reports under byPod. Violations are what a constraint found, not faults in it.
- apiVersion: templates.gatekeeper.sh/v1
  kind: ConstraintTemplate
  failed: status.?byPod.orValue([]).exists(pod, has(pod.errors) && pod.?observedGeneration == metadata.?generation)
  failureClass: suspect
  current: status.?created.orValue(false) && status.?byPod.orValue([]).all(pod, pod.?observedGeneration == metadata.?generation)
  message: status.byPod.filter(pod, has(pod.errors))[0].errors[0].message

- apiVersion: constraints.gatekeeper.sh/v1beta1
  current: >-
    size(status.?byPod.orValue([])) > 0 &&
    status.byPod.all(pod, pod.?enforced.orValue(false) && pod.?observedGeneration == metadata.?generation)
  message: "string(size(status.byPod.filter(pod, pod.?enforced.orValue(false)))) + ' of ' + string(size(status.byPod)) + ' pods enforce it'"
