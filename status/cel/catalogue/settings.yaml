# Kinds that are only settings. Listing them spares a request for the schema, and lets `settle check` pass them.
- apiVersion: traefik.io/v1alpha1
  current: "true"
- apiVersion: traefik.containo.us/v1alpha1
  current: "true"
- apiVersion: secrets-store.csi.x-k8s.io/v1
  kind: SecretProviderClass
  current: "true"
- apiVersion: snapshot.storage.k8s.io/v1
  kind: VolumeSnapshotClass
  current: "true"
- apiVersion: cloud.google.com/v1
  kind: BackendConfig
  current: "true"
- apiVersion: networking.gke.io/v1beta1
  kind: FrontendConfig
  current: "true"
- apiVersion: k8s.cni.cncf.io/v1
  kind: NetworkAttachmentDefinition
  current: "true"
- apiVersion: tekton.dev/v1
  kinds: [Task, ClusterTask, Pipeline, StepAction]
  current: "true"
- apiVersion: triggers.tekton.dev/v1beta1
  kinds: [Trigger, TriggerBinding, ClusterTriggerBinding, TriggerTemplate]
  current: "true"
- apiVersion: gateway.envoyproxy.io/v1alpha1
  kinds: [EnvoyProxy, HTTPRouteFilter]
  current: "true"
- apiVersion: build.openshift.io/v1
  kind: BuildConfig
  current: "true"
