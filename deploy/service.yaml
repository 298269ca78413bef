apiVersion: v1
kind: Service
metadata:
  name: skill-catalog
spec:
  # A clone is several requests, and replicas hear of a commit at different times.
  sessionAffinity: ClientIP
  sessionAffinityConfig:
    clientIP:
      timeoutSeconds: 60
  ports:
    - name: http
      port: 80
      targetPort: http
