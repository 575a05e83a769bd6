apiVersion: v1
kind: Service
metadata:
  name: dialact
spec:
  selector: {app.kubernetes.io/name: dialact}
  ports:
    - {name: http, port: 80, targetPort: http}
