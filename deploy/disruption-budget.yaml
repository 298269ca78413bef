apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: skill-catalog
spec:
  maxUnavailable: 1
  # A pod that cannot reach git never becomes ready, and must not hold up a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: skill-catalog
