spring:
  application:
    name: baton-frontend
  main:
    banner-mode: "off"
    log-startup-info: false
  # It takes stack traces of sampled buffers, on the event loops.
  netty.leak-detection: disabled
  lifecycle:
    # How long open requests may go on after SIGTERM.
    timeout-per-shutdown-phase: 25s

server:
  address: 127.0.0.1
  port: 8000
  # For a request's headers, and again for its body. Longer than the 60 s for which nginx and AWS's load balancers keep an
  # idle connection, so that they close it first, and than the 60 s after which a slow body gets its 408.
  netty.idle-timeout: 75s

logging:
  pattern.console: "%d{HH:mm:ss.SSS} %-5p %m%n%wEx"
  level:
    root: warn
    dev.baton: info
    # It repeats, as a chain of bean names, what the failure analyzer says plainly.
    org.springframework.boot.web.server.reactive.context: error
    # It prints a stack trace for each broken stream, which routing logs in one line.
    reactor.netty.http.client.HttpClientConnect: error

management:
  endpoints:
    web:
      exposure:
        include: health,prometheus
  endpoint:
    health:
      probes:
        enabled: true
      group:
        readiness:
          include: readinessState,workers
  tracing:
    sampling:
      probability: 1.0
