apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
  - autoscaler.yaml

labels:
  - pairs:
      app.kubernetes.io/name: skill-catalog
    includeSelectors: true

images:
  - name: skill-catalog
    newName: registry.example.com/skill-catalog
    newTag: 0.1.0

# The server reads its config once. The generated name ends in a hash of it, so a change replaces the pods.
configMapGenerator:
  - name: skill-catalog
    files:
      - config.yaml
