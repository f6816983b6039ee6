apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Name }}
spec:
  serviceName: {{ .Name }}
  replicas: {{ .Params.NODES }}
  selector:
    matchLabels:
      app: ledger
      kudo.dev/instance: {{ .Name | quote }}
  template:
    metadata:
      labels:
        app: ledger
        kudo.dev/instance: {{ .Name | quote }}
    spec:
      containers:
        - name: ledger
          image: {{ .Params.IMAGE }}
          command: [sh, /etc/ledger/run.sh]
          ports:
            - name: http
              containerPort: 8080
          readinessProbe:
            httpGet:
              path: /journal
              port: http
            periodSeconds: 2
          volumeMounts:
            - name: config
              mountPath: /etc/ledger
            - name: data
              mountPath: /data
      volumes:
        - name: config
          configMap:
            name: {{ .Name }}-config
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: {{ .Params.STORAGE }}
