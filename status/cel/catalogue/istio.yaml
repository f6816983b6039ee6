# Istio's kinds declare conditions, but istiod writes them only when status reporting is switched on.
- apiVersion: networking.istio.io/v1
  current: "true"
- apiVersion: security.istio.io/v1
  current: "true"
- apiVersion: telemetry.istio.io/v1
  current: "true"
- apiVersion: extensions.istio.io/v1alpha1
  current: "true"
