apiVersion: v1
kind: Service
metadata:
  name: skill-catalog
spec:
  ports:
    - name: http
      port: 80
      targetPort: http
