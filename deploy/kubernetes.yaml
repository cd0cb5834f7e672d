# Set the image, the name that users reach it by, and the network of your ingress's pods.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sandwall
spec:
  selector:
    matchLabels: {app: sandwall}
  template:
    metadata:
      labels: {app: sandwall}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "2000"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 35
      containers:
        - name: sandwall
          image: registry.example.org/sandwall:0.1.0
          args:
            - --allow-host=play.example.org
            - --trusted-proxy=10.244.0.0/16
            # 8 runners and 4 spare, at 128 MiB and 16 MiB of files each, fit the limit below.
            - --runners=8
            - --memory=128M
          ports:
            - {name: http, containerPort: 2000}
          resources:
            requests: {cpu: "2", memory: 2560Mi}
            limits: {memory: 2560Mi}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            # The runtime's default profiles forbid the namespaces and mounts that make the jail.
            seccompProfile: {type: Unconfined}
            appArmorProfile: {type: Unconfined}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # Lets the Service forget this pod before it starts to refuse.
            preStop:
              exec: {command: [sleep, "5"]}
---
apiVersion: v1
kind: Service
metadata:
  name: sandwall
spec:
  selector: {app: sandwall}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: sandwall
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: sandwall}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sandwall
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: sandwall}
---
# The server never calls out.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sandwall
spec:
  podSelector:
    matchLabels: {app: sandwall}
  policyTypes: [Egress]
