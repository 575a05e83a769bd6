FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/dialact
RUN /opt/dialact/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/dialact /opt/dialact
# The service writes only under /tmp, so the rest of the file system can be read-only.
ENV PATH=/opt/dialact/bin:$PATH \
    DIALACT_HOST=0.0.0.0 \
    DIALACT_PORT=8000 \
    XDG_STATE_HOME=/tmp/state \
    OPENBLAS_NUM_THREADS=1
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=5s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['DIALACT_PORT'])); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["dialact"]
CMD ["serve"]
