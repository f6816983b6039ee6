# A record of format 1: its head, its contents in two parts, and the snapshot of revision 1.
apiVersion: v1
kind: Secret
metadata:
  name: settle.app.app
  labels: {settle.dev/app: app}
  annotations: {settle.dev/format: "1", applyset.kubernetes.io/tooling: settle/v0.1.0}
type: settle.dev/app
stringData:
  summary: '{"run":{"operation":"apply","outcome":"failed","revision":2,"by":"ci@runner","started":"2026-01-02T03:04:05Z","finished":"2026-01-02T03:04:05Z","done":0,"total":1},"holder":"ci@runner abcdefgh","revisions":[{"number":1,"outcome":"settled","by":"ci@runner","time":"2026-01-02T03:04:05Z","objects":1,"description":"install","digest":"d1","blob":"firstrevisio"},{"number":2,"outcome":"failed","by":"ci@runner","time":"2026-01-02T03:04:05Z","objects":1,"description":"upgrade","digest":"d2","blob":"neverstored2"}],"count":2,"installed":true}'
  contents-blob: splitcontent
---
apiVersion: v1
kind: Secret
metadata:
  name: settle.blob.app.splitcontent.0
  labels: {settle.dev/blob-of: app}
type: settle.dev/blob
immutable: true
data:
  parts: Mg==
  part: H4sIAAAAAAACA32QvQrCQBCE32XrNLZpFQRBFCzF4pKsyXnJ7nE/sQh5d3cJiiikm5mbYT9uggGHCkOE8jqBs9RACVumu22PxkMBZAaM3tQoeez4HYkzIkdZWiZx40ZstjrPKg==
---
apiVersion: v1
kind: Secret
metadata:
  name: settle.blob.app.splitcontent.1
  labels: {settle.dev/blob-of: app}
type: settle.dev/blob
immutable: true
data:
  parts: Mg==
  part: I1LSicjejtrvRTpEf6JzyKSJ/yQ77DFp1MBcTNAGzl5cZVLdaWnhOnC1SvT4J/JIjaUWyhQyFhC412LH7BSXzNPYhM3yPN+EFdOev//ignXAtHrW/Z6db/MLZ2c7i1gBAAA=
---
apiVersion: v1
kind: Secret
metadata:
  name: settle.blob.app.firstrevisio.0
  labels: {settle.dev/blob-of: app}
type: settle.dev/blob
immutable: true
data:
  parts: MQ==
  part: H4sIAAAAAAACAzXJoQ6AIBhF4VdxN1usVLPV4gxXBYcKv0O0MN5dDLaz7yTItOk5XlBDAk/b63BZ8VB4GtTYrV9Kt+KNXTuehZyOXBgJleDpdNlErvHbw+P+0ARxlZHgGKsGOY/5BXIaam1tAAAA
