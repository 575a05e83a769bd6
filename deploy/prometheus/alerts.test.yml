# promtool test rules alerts.test.yml
rule_files: [alerts.yml]

tests:
  - name: a healthy service raises no alert
    interval: 1m
    input_series:
      - {series: 'up{job="dialact"}', values: 1x40}
      - {series: 'dialact_requests_total{route="/classify", status="200"}', values: 0+1000x40}
      - {series: 'dialact_requests_total{route="/classify", status="500"}', values: 0+1x40}
      - {series: 'dialact_request_duration_seconds_bucket{route="/classify", le="0.001"}', values: 0+999x40}
      - {series: 'dialact_request_duration_seconds_bucket{route="/classify", le="+Inf"}', values: 0+1000x40}
      - {series: dialact_worker_restarts_total, values: 3x40}
      - {series: dialact_dropped_records_total, values: 5x40}
      - {series: 'dialact_reloads_total{outcome="failure"}', values: 2x40}
      - {series: 'dialact_model_info{instance="a", version="1"}', values: 1x40}
      - {series: 'dialact_model_info{instance="b", version="1"}', values: 1x40}
      - {series: 'dialact_turns_total{accepted="true"}', values: 0+900x40}
      - {series: 'dialact_turns_total{accepted="false"}', values: 0+100x40}
      - {series: dialact_words_total, values: 0+4000x40}
      - {series: dialact_unknown_words_total, values: 0+40x40}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 40m, exp_samples: []}

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="dialact"}', values: 0x40}
      - {series: 'dialact_requests_total{route="/classify", status="200"}', values: 0+1000x40}
      - {series: 'dialact_requests_total{route="/classify", status="500"}', values: 0+50x40}
      - {series: 'dialact_request_duration_seconds_bucket{route="/classify", le="0.1"}', values: 0+1000x40}
      - {series: 'dialact_request_duration_seconds_bucket{route="/classify", le="+Inf"}', values: 0+1000x40}
      - {series: dialact_worker_restarts_total, values: 0+1x40}
      - {series: dialact_dropped_records_total, values: 0+1x40}
      - {series: 'dialact_reloads_total{outcome="failure"}', values: 0+1x40}
      - {series: 'dialact_model_info{instance="a", version="1"}', values: 1x40}
      - {series: 'dialact_model_info{instance="b", version="2"}', values: 1x40}
      - {series: 'dialact_turns_total{accepted="true"}', values: 0+500x40}
      - {series: 'dialact_turns_total{accepted="false"}', values: 0+500x40}
      - {series: dialact_words_total, values: 0+4000x40}
      - {series: dialact_unknown_words_total, values: 0+2000x40}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: "{}", value: 9}]
