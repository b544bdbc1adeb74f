spring:
  application.name: baton-prefill
  config.import: classpath:worker.yaml

management.metrics.tags.role: prefill

baton.worker:
  port: 8100
  transfer-port: 8101
