image:
  repository: nginx
  # Quoted, since YAML reads a bare 1.20 as the number 1.2.
  tag: "1.16"

# How many nodes may be without a ready pod during a rollout.
maxUnavailable: 1
