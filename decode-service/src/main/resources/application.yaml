spring:
  application.name: baton-decode
  config.import: classpath:worker.yaml

management.metrics.tags.role: decode

baton.worker:
  port: 8200
  transfer-port: 8201
