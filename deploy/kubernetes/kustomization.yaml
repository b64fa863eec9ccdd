apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [triton.yaml, workbench.yaml]
images:
  - name: postedit
    newName: registry.example.org/postedit
    newTag: 0.1.0
