apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: skill-catalog
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: StatefulSet
    name: skill-catalog
  minReplicas: 3
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 80
