# Prometheus rules, for scrape jobs named postedit and postedit-workbench.
groups:
  - name: postedit
    rules:
      - alert: PosteditDown
        expr: up{job=~"postedit.*"} == 0 or absent(up{job="postedit"}) or postedit_dead_steps > 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} does not serve." }
      - alert: PosteditRestarting
        expr: changes(postedit_start_time_seconds[30m]) > 2
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} keeps starting again. It may lack memory." }
      - alert: PosteditWorkbenchFailing
        expr: increase(postedit_workbench_answers_total{status=~"500|507"}[10m]) > 0
        labels: { severity: critical }
        annotations: { summary: "The workbench answers {{ $labels.status }}. 507 is a full disk, on which nothing is saved." }
      - alert: PosteditWorkbenchStalled
        expr: postedit_workbench_stalled > 0
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Documents wait, since the workbench cannot reach the models or write its store." }
      - alert: PosteditFailing
        expr: sum by (feature) (increase(postedit_requests_total{outcome="failed"}[10m])) > 0
        labels: { severity: warning }
        annotations: { summary: "Requests to {{ $labels.feature }} fail. Triton's log has the place." }
      - alert: PosteditRefusing
        expr: |
          sum(rate(postedit_requests_total{feature=~"suggest|refine", outcome="refused"}[5m]))
            > 0.01 * sum(rate(postedit_requests_total{feature=~"suggest|refine"}[5m]))
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Translators' calls are being refused. Add cores or a replica." }
      - alert: PosteditSlow
        expr: |
          histogram_quantile(0.95, sum by (le) (rate(postedit_request_seconds_bucket{lane="editing"}[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Translators wait more than a second. Add cores or a replica." }
