apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Name }}-auditor
spec:
  selector:
    matchLabels:
      app: ledger-auditor
      kudo.dev/instance: {{ .Name | quote }}
  template:
    metadata:
      labels:
        app: ledger-auditor
        kudo.dev/instance: {{ .Name | quote }}
    spec:
      containers:
        - name: auditor
          image: {{ .Params.IMAGE }}
          command: [sh, -c]
          args:
            - |
              trap 'exit 0' TERM
              while true; do
                wget -qO- http://{{ .Name }}-0.{{ .Name }}:8080/journal | wc -l
                sleep 60 & wait
              done
