# Prometheus rules, for a scrape job named postedit.
groups:
  - name: postedit
    rules:
      - alert: PosteditDown
        expr: up{job="postedit"} == 0 or postedit_dead_steps > 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} does not serve." }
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
