package normalize

const lastAppliedAnnotation = "kubectl.kubernetes.io/last-applied-configuration"
