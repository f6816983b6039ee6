apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Name }}-backups
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: {{ .Params.STORAGE }}
