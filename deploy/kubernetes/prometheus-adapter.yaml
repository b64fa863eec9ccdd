# Values for the Helm chart of prometheus-adapter, which hands the queue's length to the autoscaler.
rules:
  custom:
    - seriesQuery: postedit_queue_seconds{namespace!="", pod!=""}
      resources:
        overrides:
          namespace: { resource: namespace }
          pod: { resource: pod }
      metricsQuery: sum by (<<.GroupBy>>) (avg_over_time(<<.Series>>{<<.LabelMatchers>>}[2m]))
