# One Aerie server with a persistent volume. See docs/operations.md.
#
#   kubectl create secret generic aerie --from-literal=password="$(openssl rand -hex 24)"
#   kubectl apply -f kubernetes.yaml

apiVersion: v1
kind: Service
metadata:
  name: aerie
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: aerie
  ports:
    - name: redis
      port: 6379
    - name: metrics
      port: 9121
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: aerie
spec:
  serviceName: aerie
  # Further pods would be independent servers, not replicas.
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: aerie
  template:
    metadata:
      labels:
        app.kubernetes.io/name: aerie
    spec:
      automountServiceAccountToken: false
      # A shutdown saves the data. If it is cut short, the next start loads the crash journal.
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: aerie
          # Build it from the Dockerfile, and name your registry here.
          image: aerie:latest
          imagePullPolicy: IfNotPresent
          args: ["--requirepass", "$(REDISCLI_AUTH)", "--metrics-port", "9121", "--maxmemory", "700mb"]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef:
                  name: aerie
                  key: password
          ports:
            - name: redis
              containerPort: 6379
            - name: metrics
              containerPort: 9121
          resources:
            requests:
              cpu: "1"
              memory: 1Gi
            limits:
              memory: 1Gi
          # /healthz answers while the data loads, so no size of data needs a longer start.
          startupProbe:
            httpGet:
              path: /healthz
              port: metrics
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
            periodSeconds: 2
            timeoutSeconds: 2
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: ["ALL"]
          volumeMounts:
            - name: data
              mountPath: /data
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: ["ReadWriteOnce"]
        resources:
          requests:
            storage: 8Gi
