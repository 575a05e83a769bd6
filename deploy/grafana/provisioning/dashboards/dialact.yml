apiVersion: 1
providers:
  - name: dialact
    type: file
    options:
      path: /etc/grafana/dashboards
