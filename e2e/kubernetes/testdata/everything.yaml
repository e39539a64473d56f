replicas: 2
shards: 2
imagePullSecrets: [{name: registry}]
watch:
  namespaces: [shop, "123"]
  labelSelector: tier in (web, api),!canary
  followLogs: true
job:
  start_budget: 10m
  keep_labels: [team]
extraJobs:
  - name: legacy
    static_configs:
      - targets: [localhost:8080]
events: {existingSecret: events}
storage: {persistent: true, storageClassName: fast}
dashboards: {enabled: true, annotations: {grafana_folder: Availability}}
extraArgs: [--log.level=debug]
extraVolumes: [{name: ca, secret: {secretName: ca}}]
extraVolumeMounts: [{name: ca, mountPath: /etc/ca}]
podLabels: {team: platform}
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{key: monitoring, operator: Exists}]
