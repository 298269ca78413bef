apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - stateful-set.yaml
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

# The name is fixed, so a changed config reaches the running pods, which apply it without a restart.
configMapGenerator:
  - name: skill-catalog
    files:
      - config.yaml
    options:
      disableNameSuffixHash: true
