groups:
  - name: dialact
    rules:
      - alert: DialactDown
        expr: up{job="dialact"} == 0 or absent(up{job="dialact"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A replica cannot be scraped.

      - alert: DialactErrors
        expr: >
          sum(rate(dialact_requests_total{route=~"/classify.*|/model/parse", status=~"5.."}[5m]))
          / sum(rate(dialact_requests_total{route=~"/classify.*|/model/parse"}[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 1% of requests to classify get a 5xx.

      - alert: DialactSlow
        expr: >
          histogram_quantile(0.99,
          sum by (le) (rate(
          dialact_request_duration_seconds_bucket{route=~"/classify|/model/parse"}[5m]))) > 0.025
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The 99th percentile of single turns is over 25 ms.

      - alert: DialactWorkerLost
        expr: increase(dialact_worker_restarts_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A worker died or was stuck, and has been replaced.

      - alert: DialactReloadFailed
        expr: increase(dialact_reloads_total{outcome="failure"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A new model was refused. The log's reload_failed line has the reason.

      - alert: DialactRecordsDropped
        expr: increase(dialact_dropped_records_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Turns could not be recorded. The disk is full or slow.

      - alert: DialactModelsDiffer
        expr: count(count by (version) (dialact_model_info)) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Replicas serve different models.

      - alert: DialactRejectsMany
        expr: >
          sum(rate(dialact_turns_total{accepted="false"}[15m]))
          / sum(rate(dialact_turns_total[15m])) > 0.3
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 30% of turns are not accepted. The dashboard's verdicts say why.

      - alert: DialactUnknownWords
        expr: >
          sum(rate(dialact_unknown_words_total[15m])) / sum(rate(dialact_words_total[15m])) > 0.2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 20% of words are new to the model. The recogniser or the topics may have changed.
