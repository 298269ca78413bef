apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: skill-catalog
spec:
  # The autoscaler sets the replicas. A number here would reset them at every apply.
  serviceName: skill-catalog
  # No replica needs another, so none waits for another to be ready.
  podManagementPolicy: Parallel
  # Each replica keeps its cache, and so starts again even while a repository is gone or its host is down.
  volumeClaimTemplates:
    - metadata:
        name: cache
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The pause before the signal, 20 seconds for requests to finish, and time to flush the log.
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: skill-catalog
      containers:
        - name: skill-catalog
          image: skill-catalog
          args:
            - serve
            - --config=/etc/skill-catalog/config.yaml
            - --cache-dir=/var/cache/skill-catalog
          envFrom:
            # Public repositories need none. If a source's token is missing, the server exits and names it.
            - secretRef:
                name: skill-catalog-git
                optional: true
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # Proxies learn a little late that a pod is going, and an idle server would be gone by then.
            preStop:
              sleep: { seconds: 5 }
          resources:
            requests: { cpu: 500m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            # The whole folder, because a file that is mounted by itself is never updated.
            - { name: config, mountPath: /etc/skill-catalog, readOnly: true }
            - { name: cache, mountPath: /var/cache/skill-catalog }
      volumes:
        - name: config
          configMap:
            name: skill-catalog
