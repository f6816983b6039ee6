apiVersion: v1
kind: Service
metadata:
  name: {{ .Name }}
spec:
  clusterIP: None
  selector:
    app: ledger
    kudo.dev/instance: {{ .Name | quote }}
  ports:
    - name: http
      port: 8080
