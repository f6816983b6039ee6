{{- $copy := eq .PlanName "cleanup" | ternary "final" .Params.BACKUP_NAME }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Name }}-{{ .PlanName }}
spec:
  backoffLimit: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: copy
          image: {{ .Params.IMAGE }}
          command: [sh, -ec]
          args:
            - |
              {{- range until (int .Params.NODES) }}
              wget -O "/backups/$COPY-{{ . }}" http://{{ $.Name }}-{{ . }}.{{ $.Name }}:8080/journal
              {{- end }}
          env:
            - name: COPY
              value: {{ $copy | quote }}
          volumeMounts:
            - name: backups
              mountPath: /backups
      volumes:
        - name: backups
          persistentVolumeClaim:
            claimName: {{ .Name }}-backups
