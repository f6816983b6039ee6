# A small stateful service as a KUDO package. docs/plans.md walks through it.
apiVersion: kudo.dev/v1beta1
name: ledger
operatorVersion: 1.0.0
appVersion: "1.0"
kubernetesVersion: 1.29.0
description: Appends a line to a journal at intervals, and serves the journal over HTTP.

tasks:
  - name: configuration
    kind: Apply
    spec:
      resources: [config.yaml, service.yaml]
  - name: nodes
    kind: Apply
    spec:
      resources: [statefulset.yaml]
  - name: auditor
    kind: Toggle
    spec:
      parameter: AUDITOR
      resources: [auditor.yaml]
  - name: backup-volume
    kind: Apply
    spec:
      resources: [backup-volume.yaml]
  - name: backup
    kind: Apply
    spec:
      resources: [backup.yaml]
  - name: remove-backup-job
    kind: Delete
    spec:
      resources: [backup.yaml]

plans:
  deploy:
    strategy: serial
    phases:
      - name: ledger
        strategy: serial
        steps:
          - name: configure
            tasks: [configuration]
          - name: start
            tasks: [nodes]
      - name: extras
        strategy: serial
        steps:
          - name: auditor
            tasks: [auditor]

  # The nodes are applied too, so that they restart with the new configuration.
  reconfigure:
    strategy: serial
    phases:
      - name: ledger
        strategy: serial
        steps:
          - name: configure
            tasks: [configuration]
          - name: restart
            tasks: [nodes]

  # A finished Job does not run again, so the plan deletes it. The claim keeps the copy.
  backup:
    strategy: serial
    phases:
      - name: backup
        strategy: serial
        steps:
          - name: copy
            tasks: [backup-volume, backup]
          - name: tidy
            tasks: [remove-backup-job]

  # Takes a last copy when the app is deleted. Claims outlive a delete that lacks --all.
  cleanup:
    strategy: serial
    phases:
      - name: last-backup
        strategy: serial
        steps:
          - name: copy
            tasks: [backup-volume, backup]
          - name: tidy
            tasks: [remove-backup-job]
