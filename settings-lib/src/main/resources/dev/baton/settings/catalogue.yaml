# Every setting that a user can give. `baton ROLE --help`, docs/settings.md and the warning about unknown settings all
# come from here, and SettingsCatalogueTest holds it to the @ConfigurationProperties classes. After a change, run:
#
#   mvn -pl settings-lib -am test -Dsettings.page=write
#
#   name      in full. NAME stands for a map's key, as in baton.api.tenants.NAME.key
#   roles     when not its section's. A setting whose default differs by role has an entry for each
#   default   the value, as a user would write it
#   computed  in words, a default that is worked out at start-up. With neither, the default is none
#   list      true when it takes several values
#   secret    true when its value is one
#   meaning   one line of Markdown, with no full stop at its end

sections:
  - title: Cluster
    roles: [frontend, prefill, decode]
    settings:
      - name: baton.config
        meaning: A [YAML file](configuration.md) of settings. `--config FILE` is short for it
      - name: baton.cluster-token
        secret: true
        meaning: Guards internal HTTP and transfers, so give every service the same. A worker needs one to bind anything but loopback. Printable ASCII
      - name: baton.tls.directory
        meaning: Turns [encryption](encryption.md) on, so give it to every service. A folder with `ca.crt` and, for a worker, `tls.crt` and `tls.key`
      - name: baton.tls.bundle
        meaning: In place of that folder, the name of an SSL bundle that you define under Spring's `spring.ssl.bundle`
      - name: server.netty.idle-timeout
        default: 75s
        meaning: The time for a request's headers, and again for its body. Keep it above a load balancer's idle timeout, and above 20 s on workers

  - title: API
    roles: [frontend]
    note: For TLS, use Spring Boot's `server.ssl.*`, such as `certificate` and `certificate-private-key` for PEM files.
    settings:
      - name: server.address
        default: 127.0.0.1
        meaning: Where the frontend listens
      - name: server.port
        default: 8000
        meaning: The port of the API and the cluster page
      - name: baton.api.keys
        list: true
        secret: true
        meaning: API keys with no name, no limits and an admin's rights. With neither these nor tenants, every client is let in
      - name: baton.api.chat-template
        computed: the model's own
        meaning: A Jinja file for every model that has no `chat-template` of its own in the settings
      - name: baton.api.max-body-size
        default: 4MB
        meaning: The largest request body
      - name: baton.api.keep-alive
        default: 5s
        meaning: A stream that has been silent for a whole such interval gets a comment
      - name: spring.lifecycle.timeout-per-shutdown-phase
        default: 25s
        meaning: After SIGTERM, open requests may run until 2 s before this, and then end with `shutting_down`

  - title: Tenants
    roles: [frontend]
    note: A [tenant](tenants.md) is a person or program with a key of its own. Limits hold for each frontend.
    settings:
      - name: baton.api.tenants.NAME.key
        secret: true
        meaning: Its API key. Printable ASCII without spaces
      - name: baton.api.tenants.NAME.admin
        default: false
        meaning: Whether it may read `/v1/cluster` and the metrics
      - name: baton.api.tenants.NAME.priority
        default: 0
        meaning: A whole number. A tenant with a higher one goes first
      - name: baton.api.tenants.NAME.requests-per-minute
        meaning: The most POST requests in a minute
      - name: baton.api.tenants.NAME.tokens-per-minute
        meaning: The most prompt and output tokens in a minute
      - name: baton.api.tenants.NAME.max-concurrent
        meaning: The most POST requests that are open at once

  - title: Cross-origin requests
    roles: [frontend]
    note: These are Spring's `CorsConfiguration`. Until one of the first two is set, no other origin is allowed.
    settings:
      - name: baton.api.cors.allowed-origins
        list: true
        meaning: Origins whose pages may call the API, or `*` for all
      - name: baton.api.cors.allowed-origin-patterns
        list: true
        meaning: The same with wildcards, such as `https://*.example.com`
      - name: baton.api.cors.allowed-methods
        list: true
        default: GET,POST
        meaning: Methods that those pages may use
      - name: baton.api.cors.allowed-headers
        list: true
        default: "*"
        meaning: Request headers that they may send
      - name: baton.api.cors.exposed-headers
        list: true
        default: X-Request-ID,Retry-After
        meaning: Reply headers that they may read
      - name: baton.api.cors.allow-credentials
        meaning: "`true` lets them send a browser's stored credentials. `allowed-origins` then cannot be `*`"
      - name: baton.api.cors.allow-private-network
        meaning: "`true` lets a public page call a frontend on a private address"
      - name: baton.api.cors.max-age
        meaning: Seconds for which a browser may keep the answer to a preflight request

  - title: Discovery
    roles: [frontend]
    settings:
      - name: baton.discovery.urls
        list: true
        meaning: Worker base URLs
      - name: baton.discovery.dns
        list: true
        meaning: "`host:port` names; each A and AAAA record is a worker"
      - name: baton.discovery.min-workers
        default: 1
        meaning: Workers of either role that must be ready before the frontend first turns healthy
      - name: baton.discovery.interval
        default: 1s
        meaning: Time between polls, at most `5s`

  - title: Models
    roles: [frontend]
    note: NAME is the name under which the workers serve the model. See [names and defaults](configuration.md#models).
    settings:
      - name: baton.models.NAME.aliases
        list: true
        meaning: Other names by which clients may ask for it
      - name: baton.models.NAME.chat-template
        computed: "`baton.api.chat-template`"
        meaning: A Jinja file to use for it
      - name: baton.models.NAME.defaults.temperature
        meaning: "`temperature` for a request that has none"
      - name: baton.models.NAME.defaults.top-p
        meaning: "`top_p` for a request that has none"
      - name: baton.models.NAME.defaults.top-k
        meaning: "`top_k` for a request that has none"
      - name: baton.models.NAME.defaults.min-p
        meaning: "`min_p` for a request that has none"
      - name: baton.models.NAME.defaults.presence-penalty
        meaning: "`presence_penalty` for a request that has none"
      - name: baton.models.NAME.defaults.frequency-penalty
        meaning: "`frequency_penalty` for a request that has none"
      - name: baton.models.NAME.defaults.repetition-penalty
        meaning: "`repetition_penalty` for a request that has none"
      - name: baton.models.NAME.defaults.thinking
        meaning: "`true` or `false`: whether the model thinks, for a request that does not say"
      - name: baton.models.NAME.defaults.reasoning-effort
        meaning: How hard it thinks, such as `low`, for a request that does not say

  - title: Models on other engines
    roles: [frontend]
    note: For [vLLM, SGLang and TensorRT-LLM](engines.md). NAME is what clients call the model.
    settings:
      - name: baton.models.NAME.engine
        meaning: "`vllm`, `sglang` or `trtllm`"
      - name: baton.models.NAME.files
        meaning: The model's folder, or `hf:OWNER/REPO`, for its chat template and tokenizer files
      - name: baton.models.NAME.prefill
        list: true
        meaning: Its prefill workers, each a base URL or a `host:port` name whose every address is a worker
      - name: baton.models.NAME.decode
        list: true
        meaning: Its decode workers, likewise. Workers that are not split go here
      - name: baton.models.NAME.api-key
        secret: true
        meaning: The workers' `--api-key`
      - name: baton.models.NAME.transfer-key
        secret: true
        meaning: TensorRT-LLM's `internal_request_auth_key`
      - name: baton.models.NAME.context-size
        computed: the worker's
        meaning: The most tokens of a prompt and its answer. TensorRT-LLM does not tell, so give its `max_seq_len`
      - name: baton.models.NAME.stall-timeout
        default: 30s
        meaning: How long a worker with requests may make no progress before it counts as hung. Keep it above the longest step
      - name: baton.models.NAME.ticket-lifetime
        default: 30s
        meaning: How long a prefill worker keeps a prompt's KV. Never set it above vLLM's `kv_lease_duration` or TensorRT-LLM's `kv_transfer_timeout_ms`

  - title: Routing
    roles: [frontend]
    settings:
      - name: baton.routing.policy
        default: cache-aware
        meaning: How workers are chosen, `cache-aware` or `round-robin`
      - name: baton.routing.remote-prefill
        default: auto
        meaning: Whether a prefill worker reads the prompt, `auto`, `always` or `never`
      - name: baton.routing.default-model
        computed: the only one that is served
        meaning: The model, or its alias, for a request that names none or an unknown one
      - name: baton.routing.strict-model-names
        default: false
        meaning: Refuse a wrong name even when there is one model
      - name: baton.routing.lend-workers
        default: true
        meaning: Whether an idle worker [takes the other role's work](routing.md#lending-workers), for requests whose `remote_prefill` is `auto`
      - name: baton.routing.max-requests
        default: 4096
        meaning: Open requests on this frontend
      - name: baton.routing.silence-timeout
        default: 5s
        meaning: How long a stream or a poll may get nothing. Workers send a heartbeat each second, so keep it above `2s`
      - name: baton.routing.progress-timeout
        default: 10s
        meaning: How long sent blocks may wait at a decode worker before they are sent again. It is twelve times as long while that worker computes prompts
      - name: baton.routing.resume-timeout
        default: 20s
        meaning: How long an admitted request waits for a decode worker

  - title: Model
    roles: [prefill, decode]
    settings:
      - name: baton.model
        computed: "`hf:HuggingFaceTB/SmolLM2-135M-Instruct`"
        meaning: A GGUF path, `hf:OWNER/REPO[:FILE]` or `synthetic:NAME`; see [models](models.md)
      - name: baton.model-name
        computed: from the model
        meaning: What clients call it

  - title: Worker
    roles: [prefill, decode]
    settings:
      - name: baton.worker.id
        computed: the role and a random part
        meaning: Its name in replies, logs and `/v1/cluster`
      - name: baton.worker.bind-address
        default: 127.0.0.1
        meaning: For both ports. `server.address` and `server.port` have no effect on a worker
      - name: baton.worker.advertised-address
        computed: the bind address, or this host's
        meaning: Where other workers reach this one
      - name: baton.worker.port
        roles: [prefill]
        default: 8100
        meaning: Internal HTTP, probes and metrics
      - name: baton.worker.port
        roles: [decode]
        default: 8200
        meaning: Internal HTTP, probes and metrics
      - name: baton.worker.transfer-port
        roles: [prefill]
        default: 8101
        meaning: Where it takes fetched blocks, and those of a stream that moves to it; `0` is any free port
      - name: baton.worker.transfer-port
        roles: [decode]
        default: 8201
        meaning: Where it takes blocks; `0` is any free port
      - name: baton.worker.max-requests
        default: 256
        meaning: Running and waiting together. Resumed answers, and the first answer of each request, may take as many again. A tenant below its even part may go up to three times the limit
      - name: baton.worker.lend-cores
        default: true
        meaning: Whether workers without a GPU on one host [lend each other idle cores](scheduling.md#lending-cores)
      - name: baton.worker.queue-timeout
        default: 5m
        meaning: The longest wait for a KV reservation, for the next block, or behind a higher priority
      - name: baton.worker.lease-timeout
        default: 15s
        meaning: How long a frontend may go without polling
      - name: baton.worker.reader-timeout
        default: 60s
        meaning: How long a stream may stay 256 events behind
      - name: baton.worker.stuck-timeout
        default: 120s
        meaning: The longest that one batch may take
      - name: baton.worker.drain-timeout
        default: 20s
        meaning: How long after SIGTERM running requests have to finish or to move

  - title: Engine
    roles: [prefill, decode]
    note: Workers pair only when the settings marked †, the weights and the llama.cpp build are equal.
    settings:
      - name: baton.engine.threads
        computed: all processors, shared among workers that lend
        meaning: The worker's own CPU threads, to which it adds those that it borrows. The launcher shares the cores out
      - name: baton.engine.context
        computed: as trained, if memory allows
        meaning: Tokens in one request, prompt and output together
      - name: baton.engine.kv-capacity
        computed: by free memory, and at least the context
        meaning: Tokens over all requests. Start-up logs what that takes in bytes
      - name: baton.engine.max-sequences
        computed: 64, or fewer if each has a large state
        meaning: Requests that hold a KV reservation at once; at most 255, or 127 with a sliding window. A recurrent or hybrid model allocates its state for each at start-up
      - name: baton.engine.kv-type
        default: f16
        meaning: † The KV cache's type, `f16`, `f32`, `bf16`, `q8_0` or `q4_0`. The last two need flash attention
      - name: baton.engine.flash-attention
        default: true
        meaning: † Whether llama.cpp uses flash attention
      - name: baton.engine.block-tokens
        default: 64
        meaning: † The unit of transfer and of caching
      - name: baton.engine.chunk-tokens
        computed: 256, or 1024 on a GPU
        meaning: The most prompt tokens in one batch
      - name: baton.engine.shared-chunk-tokens
        computed: 128, or 512 on a GPU
        meaning: The most prompt tokens, or draft tokens, in a batch beside streams
      - name: baton.engine.speculation
        default: ngram
        meaning: "`ngram` checks [drafts](scheduling.md#drafts) from a request's own tokens, and `off` checks none"
      - name: baton.engine.max-gap
        default: 100ms
        meaning: The longest that prompts and drafts on the same worker should make a stream [wait for a token](scheduling.md#the-length-of-a-batch)
      - name: baton.cache.size
        default: auto
        computed: by free memory
        meaning: Host memory for cached blocks, such as `8GB`, taken as they come. `0` caches nothing. With a disk tier it is at least eight full blocks
      - name: baton.cache.directory
        meaning: Where the [disk tier](cache.md#the-disk-tier) keeps its files; none turns it off. The workers of a host may share one
      - name: baton.cache.disk-size
        default: 20GB
        meaning: The most that the files in that directory may take, all workers' together. `0` turns the tier off

  - title: Devices and memory
    roles: [prefill, decode]
    settings:
      - name: baton.engine.devices
        list: true
        computed: every GPU, or the launcher's share
        meaning: The GPUs to use, such as `CUDA0,CUDA1`, as `baton gpus` lists them; `none` is the CPU
      - name: baton.engine.gpu-layers
        default: -1
        meaning: Layers on GPUs, if llama.cpp has any; `-1` is all
      - name: baton.engine.split-mode
        default: layer
        meaning: How several GPUs share the model, by `layer`, `row` or `tensor`; `none` puts it all on the main GPU
      - name: baton.engine.tensor-split
        list: true
        computed: by free memory
        meaning: Each GPU's share, such as `3,1`
      - name: baton.engine.main-gpu
        default: 0
        meaning: The main GPU's place among the devices, for the split modes `none` and `row`
      - name: baton.engine.cpu-moe
        default: 0
        meaning: Keeps the experts of a mixture-of-experts model in host memory, for `all` layers or for this many first ones
      - name: baton.engine.override-tensor
        list: true
        meaning: Rules of the form `REGEX=BUFFER`, such as `ffn_down_exps=CPU`. A tensor goes where the first rule that matches its name says
      - name: baton.engine.mlock
        default: false
        meaning: Keeps the weights from being paged out. It needs a large enough `ulimit -l`
      - name: baton.engine.numa
        default: disabled
        meaning: Spreads the threads over all NUMA nodes (`distribute`), keeps them on the one where the worker started (`isolate`), or leaves that to `numactl`

  - title: RoPE scaling
    roles: [prefill, decode]
    settings:
      - name: baton.engine.rope-scaling
        computed: the model's
        meaning: † How the rotary position embedding (RoPE) is stretched over a longer context, `none`, `linear` or `yarn`
      - name: baton.engine.rope-scale
        computed: the model's
        meaning: † How many times longer the context becomes. The default context grows with it
      - name: baton.engine.rope-freq-base
        computed: the model's
        meaning: † RoPE's base frequency
      - name: baton.engine.yarn-orig-ctx
        computed: the model's
        meaning: † The context that YaRN stretches
      - name: baton.engine.yarn-ext-factor
        computed: the model's
        meaning: † YaRN's share of extrapolation, from 0 to 1
      - name: baton.engine.yarn-attn-factor
        computed: the model's
        meaning: † YaRN's scale for attention
      - name: baton.engine.yarn-beta-fast
        computed: the model's
        meaning: † Dimensions that turn more often than this over the original context are not stretched
      - name: baton.engine.yarn-beta-slow
        computed: the model's
        meaning: † Dimensions that turn less often than this are stretched fully

  - title: Transfer
    roles: [prefill, decode]
    settings:
      - name: baton.transfer.transport
        default: auto
        meaning: A transport, or several with commas in order of preference; see [transports](transports.md)
      - name: baton.transfer.slots
        default: 8
        meaning: Blocks in flight from each sender. Both sides hold that much staging memory
      - name: baton.transfer.max-state-size
        default: 4GB
        meaning: The largest whole state of a recurrent or hybrid model, which a moving stream sends at once
      - name: baton.transfer.peer-timeout
        default: 8s
        meaning: How long a transfer peer may be silent
      - name: baton.transfer.credit-timeout
        default: 30s
        meaning: How long a live receiver may take no block
      - name: baton.transfer.xgmi-fallback
        computed: off, unless `MORI_DISABLE_AUTO_XGMI=0`
        meaning: "`true` lets `rdma` use XGMI on a host without RDMA"
      - name: baton.transfer.gpu-staging
        default: false
        meaning: Prefer GPU peer copy under `auto`
      - name: baton.transfer.gpu-device
        computed: that of the first of `baton.engine.devices`, else 0
        meaning: The number of the GPU that holds the slots of a GPU peer copy

  - title: RDMA
    roles: [prefill, decode]
    settings:
      - name: baton.transfer.rdma.devices
        list: true
        computed: "`MORI_RDMA_DEVICES`, else all"
        meaning: "`mlx5_0,mlx5_1` uses these; `^mlx5_0,mlx5_1` uses all others. A filter that matches nothing acts as a host without RDMA"
      - name: baton.transfer.rdma.device-port
        computed: all
        meaning: The one physical port to use on each device
      - name: baton.transfer.rdma.gid-index
        computed: the best by rank
        meaning: The GID to use. RoCE v2 ranks before v1, routable before link-local, an address of this network namespace before another's, IPv4 before IPv6
      - name: baton.transfer.rdma.queue-pairs
        computed: 2
        meaning: Queue pairs to each peer from each port, 1 to 16; at most 64 to a peer in all
      - name: baton.transfer.rdma.traffic-class
        computed: 0
        meaning: The traffic class of RDMA packets, 0 to 255. On RoCE v2 it is four times the DSCP, plus the ECN bits
      - name: baton.transfer.rdma.service-level
        computed: 0
        meaning: The service level, 0 to 15. On RoCE, 0 to 7 is the Ethernet priority
      - name: baton.transfer.rdma.read-budget
        computed: each device's `max_res_rd_atom`
        meaning: The READs that a device serves at once, over all queue pairs. Set it, such as to 4096, where a device reports 0

# What scripts and libraries read from the environment. They are no settings, and no mistake either.
variables:
  - BATON_API_KEY
  - BATON_BENCHMARK_ISOLATED
  - BATON_CACHE
  - BATON_DEBIAN_KEYRING
  - BATON_DEBIAN_MIRROR
  - BATON_DEBIAN_SUITE
  - BATON_GPU_SHARE
  - BATON_THREAD_SHARE
  - BATON_LLAMA_REPOSITORY
  - BATON_LLAMA_ROUTES
  - BATON_PORT
  - BATON_QUICK_START
  - BATON_SKIP_BUILD
  - BATON_TAG
  - BATON_TEST_GPU
