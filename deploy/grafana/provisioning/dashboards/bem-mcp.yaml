apiVersion: 1
providers:
  - name: bem-mcp
    type: file
    options:
      path: /etc/grafana/bem-mcp/dashboards
