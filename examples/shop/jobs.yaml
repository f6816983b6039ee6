apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  namespace: shop
  annotations:
    settle.dev/depends-on: StatefulSet/db
spec:
  backoffLimit: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: migrate
          image: postgres:17-alpine
          command:
            - psql
            - --command=CREATE TABLE IF NOT EXISTS carts (id serial PRIMARY KEY, updated timestamptz NOT NULL)
          envFrom:
            - configMapRef: {name: settings}
          env:
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: db, key: password}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: expire-carts
  namespace: shop
spec:
  schedule: "30 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          containers:
            - name: expire
              image: postgres:17-alpine
              command:
                - psql
                - --command=DELETE FROM carts WHERE updated < now() - interval '30 days'
              envFrom:
                - configMapRef: {name: settings}
              env:
                - name: PGPASSWORD
                  valueFrom:
                    secretKeyRef: {name: db, key: password}
