# There is one workbench, since its store is a SQLite file. Put your cluster's TLS ingress before its Service.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postedit-workbench
spec:
  replicas: 1
  serviceName: postedit-workbench
  selector:
    matchLabels: { app: postedit-workbench }
  template:
    metadata:
      labels: { app: postedit-workbench, postedit-client: "true" }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: workbench
          image: postedit
          command: [postedit, serve, --host=0.0.0.0, --pair=en-de, --pair=en-fr, "--triton-url=http://postedit-triton:8000"]
          envFrom:
            - secretRef: { name: postedit } # POSTEDIT_API_KEY and POSTEDIT_ALLOW_HOST
          ports:
            - { name: http, containerPort: 8080 }
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { memory: 4Gi }
          readinessProbe:
            httpGet: { path: /health, port: http }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /health, port: http }
            initialDelaySeconds: 30
            timeoutSeconds: 10
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: store, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: tmp
          emptyDir: { sizeLimit: 2Gi } # uploads take up to 1 GB
  volumeClaimTemplates:
    - metadata: { name: store }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 20Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: postedit-workbench
spec:
  selector: { app: postedit-workbench }
  ports:
    - { name: http, port: 8080, targetPort: http }
