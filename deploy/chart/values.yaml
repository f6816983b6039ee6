image:
  # Where you pushed the image, or the name under which your nodes have loaded it.
  repository: settle-controller
  # The default is the chart's appVersion.
  tag: ""
  # A digest, such as sha256:..., is used in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One replica leads, and the others stand by. To share the work, use shards.
replicas: 1

# This release serves the objects labelled settle.dev/shard=SHARD, or with "" those that have no such label.
# Install one release for each shard.
shard: ""

# The hosts that sources may name, such as "*.example.com" or a CIDR. With none, any host but a loopback or link-local one.
allowedHosts: []

# How many runs work at once. One that only waits does not count.
concurrency: 16

# What rendering one source may take. Up to four are rendered at once, so keep the memory limit well above four times this.
render:
  memory: 256Mi
  timeout: 30s

# debug, info, warn or error.
logLevel: info

kudo:
  # Also serve KUDO's Operators, OperatorVersions and Instances.
  enabled: false
  # The ServiceAccount, in each Instance's namespace, as which its plans run.
  serviceAccount: kudo
  # Only one release can own KUDO's CRDs. With "auto", it is the one that has no shard. Otherwise true or false.
  installCRDs: auto

# The limit covers the processes that render sources too.
resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 2Gi

# More variables for the container, such as HTTPS_PROXY.
env: []
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
