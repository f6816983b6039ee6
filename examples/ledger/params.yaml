apiVersion: kudo.dev/v1beta1
parameters:
  - name: NODES
    description: How many nodes keep a journal.
    type: integer
    default: 2
  - name: CURRENCY
    description: The currency of every entry.
    enum: [EUR, GBP, USD]
    default: EUR
    immutable: true
  - name: INTERVAL
    description: Seconds between entries.
    type: integer
    default: 10
    trigger: reconfigure
  - name: AUDITOR
    description: Whether to run a pod that counts the entries.
    type: boolean
    default: false
  - name: BACKUP_NAME
    description: The name of the copy that the backup plan makes.
    default: latest
    trigger: backup
  - name: STORAGE
    description: The size of each node's volume.
    default: 1Gi
    immutable: true
  - name: IMAGE
    description: An image with BusyBox's sh, httpd and wget.
    default: busybox:1.37
