apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
spec:
  replicas: 3
  selector:
    matchLabels:
      app: checkout
  template:
    metadata:
      labels:
        app: checkout
      annotations:
        sandbox.settle.dev/pod: crash # the sandbox runs no containers, so it must be told
    spec:
      containers:
        - name: checkout
          image: busybox:1.37
          command: [sh, -c, "echo 'cannot open database: connection refused'; exit 3"]
