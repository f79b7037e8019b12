apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  clusterIP: None
  # The servers must find each other before any is ready.
  publishNotReadyAddresses: true
  selector: { app: nats }
  ports:
    - { name: clients, port: 4222 }
    - { name: routes, port: 6222 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nats
spec:
  serviceName: nats
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: nats }
  template:
    metadata:
      labels: { app: nats }
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
          # A node that takes no pods, such as a control plane, would otherwise count as the emptiest.
          nodeTaintsPolicy: Honor
          labelSelector:
            matchLabels: { app: nats }
      containers:
        - name: nats
          image: nats:2.15-alpine
          args: [--config, /etc/nats/nats.conf]
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - name: TOKEN
              valueFrom:
                secretKeyRef: { name: oddcam, key: ODDCAM_NATS_TOKEN }
            # The server would take a token that starts with a digit for a number.
            - { name: QUOTED_TOKEN, value: '"$(TOKEN)"' }
          readinessProbe:
            httpGet: { path: /healthz, port: 8222 }
          livenessProbe:
            httpGet: { path: "/healthz?js-enabled-only=true", port: 8222 }
            initialDelaySeconds: 60
          resources:
            requests: { cpu: 250m, memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/nats }
            - { name: data, mountPath: /data }
      volumes:
        - name: config
          configMap: { name: nats }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nats
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: nats }
---
# The port for routes has no login, so only the servers may reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats
spec:
  podSelector:
    matchLabels: { app: nats }
  ingress:
    - ports: [{ port: 4222 }]
    - from:
        - podSelector:
            matchLabels: { app: nats }
