# The service on port 8000, Prometheus on 9090 and Grafana on 3000, for this machine only.
name: dialact

services:
  dialact:
    build: .
    image: dialact:0.3.0
    ports: ["127.0.0.1:8000:8000"]
    environment:
      DIALACT_MODEL_DIR: /models
      # Each of these is passed on if it is set in the shell or in .env.
      DIALACT_ADMIN_TOKEN:
      DIALACT_MODEL:
      DIALACT_THRESHOLD:
      DIALACT_WATCH:
      DIALACT_WORKERS:
      DIALACT_ACCESS_LOG:
      DIALACT_CORS:
      DIALACT_ROOT_PATH:
    volumes: ["${DIALACT_MODEL_DIR:-./models/dialact_models}:/models:ro"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 25s
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      # Anyone who reaches it may look, and there is no account with a default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/dialact.json
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
    depends_on: [prometheus]
    restart: unless-stopped

volumes:
  prometheus:
