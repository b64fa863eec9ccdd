apiVersion: apps/v1
kind: Deployment
metadata:
  name: postedit-triton
spec:
  selector:
    matchLabels: { app: postedit-triton }
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  template:
    metadata:
      labels: { app: postedit-triton }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "8002" }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 130 # the pause, the drain and Triton's own exit
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: postedit-triton }
      containers:
        - name: triton
          image: postedit
          ports:
            - { name: http, containerPort: 8000 }
            - { name: grpc, containerPort: 8001 }
            - { name: metrics, containerPort: 8002 }
          resources: # the CPU limit sets the number of threads, and the size of the queues
            requests: { cpu: "4", memory: 8Gi }
            limits: { cpu: "4", memory: 8Gi }
          startupProbe:
            httpGet: { path: /v2/health/ready, port: http }
            periodSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: { path: /v2/health/ready, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe: # a real inference, so that a Triton which hangs is noticed
            exec:
              command: [curl, -fsS, -d, '{"probe":""}', "http://localhost:8000/v2/models/monitor/generate"]
            timeoutSeconds: 10
          lifecycle:
            preStop: # until the Service has stopped sending requests here
              sleep: { seconds: 5 }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: shared-memory, mountPath: /dev/shm }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: shared-memory
          emptyDir: { medium: Memory, sizeLimit: 1Gi }
        - name: tmp
          emptyDir: {}
---
# A Service balances connections, not requests. The SDK connects anew when a replica refuses it or stops.
apiVersion: v1
kind: Service
metadata:
  name: postedit-triton
spec:
  selector: { app: postedit-triton }
  ports:
    - { name: http, port: 8000, targetPort: http }
    - { name: grpc, port: 8001, targetPort: grpc, appProtocol: kubernetes.io/h2c }
---
# It needs an adapter for custom metrics: see prometheus-adapter.yaml.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: postedit-triton
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: postedit-triton }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Pods
      pods:
        metric:
          name: postedit_queue_seconds
          selector:
            matchLabels: { lane: bulk }
        target: { type: AverageValue, averageValue: "10" }
    - type: Pods
      pods:
        metric:
          name: postedit_queue_seconds
          selector:
            matchExpressions: [{ key: lane, operator: NotIn, values: [bulk] }]
        target: { type: AverageValue, averageValue: 300m }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: postedit-triton
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: postedit-triton }
---
# Triton asks for no key, so only pods with the label may call it. It calls nobody.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: postedit-triton
spec:
  podSelector:
    matchLabels: { app: postedit-triton }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { postedit-client: "true" }
      ports: [{ port: http }, { port: grpc }]
    - ports: [{ port: metrics }]
