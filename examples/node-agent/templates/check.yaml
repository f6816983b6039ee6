# If the new image cannot start, this Job fails and the DaemonSet is left as it was.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-check
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: check
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}"
          command: [nginx, -t]
