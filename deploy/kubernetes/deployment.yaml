apiVersion: apps/v1
kind: Deployment
metadata:
  name: dialact
spec:
  # `replicas` is left to the autoscaler.
  selector:
    matchLabels: {app.kubernetes.io/name: dialact}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: dialact}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8000"
    spec:
      automountServiceAccountToken: false
      # The Service's links would set DIALACT_PORT to a URL.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30  # 5 s to drain, then up to 20 s for requests in flight
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: dialact
          image: dialact
          ports:
            - {name: http, containerPort: 8000}
          env:
            - {name: DIALACT_DRAIN, value: "5"}
            - name: DIALACT_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: dialact, key: admin-token}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          resources:
            requests: {cpu: 500m, memory: 192Mi}
            limits: {cpu: "1", memory: 768Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {}
