# A fleet, and its NATS cluster. docs/install.md gives the steps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: oddcam
resources: [namespace.yaml, nats.yaml, workers.yaml]
configMapGenerator:
  - name: nats
    files: [nats.conf]
images:
  # Where you have pushed the image of ../Dockerfile.
  - name: oddcam
    newName: oddcam
    newTag: latest
