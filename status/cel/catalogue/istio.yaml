# Istio's kinds declare a status, but istiod writes one only for analysis, health checks and waypoints, where those are in use.
- apiVersion: networking.istio.io/v1
  inProgress: &unwell self.condition('Healthy').status == 'False' || self.condition('WaypointAccepted').status == 'False'
  failed: &invalid status.?validationMessages.orValue([]).exists(m, m.?level.orValue('') == 'ERROR')
  failureClass: suspect
  current: "true"
  message: &finding >-
    "Istio's analysis reports " + status.validationMessages.filter(m, m.?level.orValue('') == 'ERROR')[0].type.code

- apiVersion: security.istio.io/v1
  inProgress: *unwell
  failed: *invalid
  failureClass: suspect
  current: "true"
  message: *finding

- apiVersion: telemetry.istio.io/v1
  inProgress: *unwell
  failed: *invalid
  failureClass: suspect
  current: "true"
  message: *finding

- apiVersion: extensions.istio.io/v1alpha1
  inProgress: *unwell
  failed: *invalid
  failureClass: suspect
  current: "true"
  message: *finding
