apiVersion: apps/v1
kind: Deployment
metadata:
  name: oddcam
spec:
  # One more than the cameras need, so that a worker can be lost.
  replicas: 3
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels: { app: oddcam }
  template:
    metadata:
      labels: { app: oddcam }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: oddcam }
      containers:
        - name: oddcam
          image: oddcam
          args:
            - run
            - --fleet
            - --nats=nats://nats-0.nats:4222,nats://nats-1.nats:4222,nats://nats-2.nats:4222
            - --capacity=12
            - --camera-variables=*_PASSWORD,*_URL
            - --listen=:8080
            - --allow-host=oddcam,oddcam.oddcam,oddcam.oddcam.svc,oddcam.oddcam.svc.cluster.local
            - --log-format=json
          # ODDCAM_TOKEN, ODDCAM_NATS_TOKEN, and each ${NAME} of the cameras.
          envFrom:
            - secretRef: { name: oddcam }
          ports:
            - { name: page, containerPort: 8080 }
          readinessProbe:
            httpGet: { path: /readyz, port: page }
          livenessProbe:
            httpGet: { path: /healthz, port: page }
            timeoutSeconds: 5
          resources:
            requests: { cpu: "2", memory: 2Gi }
            limits: { memory: 3Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: clips, mountPath: /tmp }
      volumes:
        - name: clips
          emptyDir: { sizeLimit: 1Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: oddcam
spec:
  selector: { app: oddcam }
  ports:
    - { name: page, port: 8080 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: oddcam
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: oddcam }
