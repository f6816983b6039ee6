apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Name }}-config
data:
  settings: |
    CURRENCY={{ .Params.CURRENCY }}
    INTERVAL={{ .Params.INTERVAL }}
  run.sh: |
    . /etc/ledger/settings
    trap 'exit 0' TERM
    httpd -p 8080 -h /data
    while true; do
      echo "$(date -u +%FT%TZ) 1 $CURRENCY" >> /data/journal
      sleep "$INTERVAL" & wait
    done
