apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, service.yaml, autoscaler.yaml]
images:
  - name: dialact
    newName: registry.example.com/dialact  # where you pushed the Dockerfile's image
    newTag: 0.3.0
