# A sample of Baton's settings file. docs/configuration.md explains it, and docs/settings.md lists every setting.
#
#   baton frontend --config baton.yaml
#
# The frontend takes edits of keys, models and worker URLs within two seconds. The rest needs a restart.
# Once the file holds keys, let only the service's user read it.

server:
  # 0.0.0.0 lets other machines in. Add tenants first.
  address: 127.0.0.1

baton:
  api:
    # With no tenant, every client is let in. `openssl rand -hex 24` makes a key.
    tenants:
      # ops:
      #   key: ${OPS_KEY}
      #   admin: true
      # alice:
      #   key: PASTE-A-KEY-HERE
      #   priority: 1
      # nightly-agents:
      #   key: PASTE-ANOTHER-KEY-HERE
      #   requests-per-minute: 600
      #   tokens-per-minute: 2000000
      #   max-concurrent: 8

  discovery:
    urls:
      - http://127.0.0.1:8100
      - http://127.0.0.1:8200

  routing:
    # default-model: coder

  # Each under the name that /v1/models shows for it.
  models:
    # Qwen3-8B:
    #   aliases: [coder, gpt-4o]
    #   chat-template: /etc/baton/qwen3.jinja
    #   defaults:
    #     temperature: 0.7
    #     top-p: 0.8
    #     top-k: 20
    #     thinking: false
