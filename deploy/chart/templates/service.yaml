apiVersion: v1
kind: Service
metadata:
  {{- include "settle.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "settle.selector" . | nindent 4 }}
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
