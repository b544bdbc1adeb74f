openapi: 3.1.0
info:
  title: Baton
  version: 0.1.0
  description: >-
    OpenAI's completions and Responses, and Anthropic's Messages. In a request, null means absent and unknown fields are
    ignored. A body is read as JSON whatever its content type. Every reply has an X-Request-ID header. A route of those
    APIs also answers without /v1.
  license: {name: Apache-2.0, identifier: Apache-2.0}
security: [{}, {apiKey: []}, {apiKeyHeader: []}]

paths:
  /v1/chat/completions:
    post:
      operationId: createChatCompletion
      summary: Answer a conversation
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ChatRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/Completion"}
        default: {$ref: "#/components/responses/Error"}
  /v1/completions:
    post:
      operationId: createCompletion
      summary: Continue a text
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TextRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/Completion"}
        default: {$ref: "#/components/responses/Error"}
  /v1/responses:
    post:
      operationId: createResponse
      summary: Answer a list of items, storing nothing
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ResponsesRequest"}}}
      responses:
        "200":
          description: The response; or named events that end with response.completed, .incomplete or .failed.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Response"}}
            text/event-stream: {schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}
  /v1/messages:
    post:
      operationId: createMessage
      summary: Answer a conversation in Anthropic's form
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/MessagesRequest"}}}
      responses:
        "200":
          description: The message; or named events that end with message_stop or error.
          content:
            application/json: {schema: {$ref: "#/components/schemas/MessagesReply"}}
            text/event-stream: {schema: {type: string}}
        default: {$ref: "#/components/responses/MessagesError"}
  /v1/messages/count_tokens:
    post:
      operationId: countMessageTokens
      summary: How many tokens a message's prompt would have
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/MessagesPrompt"}}}
      responses:
        "200":
          description: The count.
          content: {application/json: {schema: {type: object, properties: {input_tokens: {type: integer}}}}}
        default: {$ref: "#/components/responses/MessagesError"}
  /v1/embeddings:
    post:
      operationId: createEmbeddings
      summary: A vector of length 1 for each input, from an embedding model
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/EmbeddingsRequest"}}}
      responses:
        "200":
          description: The vectors, in the order of the inputs.
          content: {application/json: {schema: {$ref: "#/components/schemas/Embeddings"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/models:
    get:
      operationId: listModels
      summary: The models that can be served now
      responses:
        "200":
          description: The list.
          content:
            application/json:
              schema:
                type: object
                properties:
                  object: {const: list}
                  data: {type: array, items: {$ref: "#/components/schemas/Model"}}
        default: {$ref: "#/components/responses/Error"}
  /v1/models/{id}:
    get:
      operationId: retrieveModel
      summary: One model
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "200":
          description: The model.
          content: {application/json: {schema: {$ref: "#/components/schemas/Model"}}}
        default: {$ref: "#/components/responses/Error"}
  /tokenize:
    post:
      operationId: tokenize
      summary: The token ids that a completion would read
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties: {model: {type: string}}
              oneOf:
                - $ref: "#/components/schemas/Conversation"
                - required: [prompt]
                  properties:
                    prompt: {type: string}
                    add_special_tokens: {type: boolean, default: true}
      responses:
        "200":
          description: The tokens.
          content:
            application/json:
              schema:
                type: object
                properties:
                  tokens: {$ref: "#/components/schemas/TokenIds"}
                  count: {type: integer}
                  max_model_len: {type: integer}
        default: {$ref: "#/components/responses/Error"}
  /detokenize:
    post:
      operationId: detokenize
      summary: The text of token ids, control tokens included
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [tokens]
              properties:
                model: {type: string}
                tokens: {$ref: "#/components/schemas/TokenIds"}
      responses:
        "200":
          description: The text.
          content: {application/json: {schema: {type: object, properties: {prompt: {type: string}}}}}
        default: {$ref: "#/components/responses/Error"}
  /health:
    get:
      operationId: health
      summary: Whether a request can be served
      security: []
      responses:
        "200": {description: It can.}
        "503": {description: It cannot.}
  /v1/cluster:
    get:
      operationId: listWorkers
      summary: The workers, read live
      responses:
        "200":
          description: The workers.
          content:
            application/json:
              schema:
                type: object
                properties: {workers: {type: array, items: {$ref: "#/components/schemas/Worker"}}}
        default: {$ref: "#/components/responses/Error"}
  /openapi.json:
    get:
      operationId: describe
      summary: This description
      responses:
        "200": {description: The description.}

components:
  securitySchemes:
    apiKey: {type: http, scheme: bearer, description: Needed once baton.api.keys is set.}
    apiKeyHeader: {type: apiKey, in: header, name: x-api-key, description: The same key as Anthropic's clients send it.}
  responses:
    Completion:
      description: >-
        The reply; or, when stream is true, one "data:" event for each chunk and then "data: [DONE]". A stream that
        fails has an Error as its last event before that.
      content:
        application/json: {schema: {$ref: "#/components/schemas/Completion"}}
        text/event-stream: {schema: {type: string}}
    Error:
      description: A refusal or a failure. Statuses 429 and 503 have a Retry-After header.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    MessagesError:
      description: The same, in Anthropic's shape.
      content: {application/json: {schema: {$ref: "#/components/schemas/MessagesError"}}}
  schemas:
    TokenIds: {type: array, items: {type: integer, minimum: 0}}
    TokenLimit:
      type: integer
      minimum: -1
      description: The output also ends at the context, which is the only limit by default and with -1. 0 needs echo.
    Sampling:
      type: object
      description: What the requests of every API may have.
      properties:
        model: {type: string}
        stream: {type: boolean, default: false}
        min_tokens: {type: integer, minimum: 0, default: 0}
        ignore_eos: {type: boolean, default: false}
        temperature: {type: number, minimum: 0, maximum: 2, default: 1}
        top_p: {type: number, minimum: 0, maximum: 1, default: 1}
        top_k: {type: integer, minimum: -1, default: 0, description: 0 and -1 turn it off.}
        min_p: {type: number, minimum: 0, maximum: 1, default: 0}
        seed: {type: integer, description: "64 bits, signed or unsigned."}
        presence_penalty: {type: number, minimum: -2, maximum: 2, default: 0}
        frequency_penalty: {type: number, minimum: -2, maximum: 2, default: 0}
        repetition_penalty: {type: number, minimum: 0.01, maximum: 10, default: 1}
        repeat_penalty: {type: number, minimum: 0.01, maximum: 10, description: Another name for repetition_penalty.}
        stop_token_ids: {$ref: "#/components/schemas/TokenIds", maxItems: 256}
        logit_bias:
          type: object
          maxProperties: 1024
          additionalProperties: {type: number, minimum: -100, maximum: 100}
        cache_salt: {type: string, maxLength: 256, description: Only requests with the same salt share cached blocks.}
        baton:
          type: object
          properties:
            remote_prefill: {enum: [auto, always, never]}
            live_report:
              type: boolean
              default: false
              description: >-
                A chat or text stream also has the report in a choice's first chunk, and in the first after each
                resumption or move.
    Options:
      allOf: [{$ref: "#/components/schemas/Sampling"}]
      properties:
        stream_options: {type: object, properties: {include_usage: {type: boolean, default: false}}}
        n: {type: integer, minimum: 1, maximum: 128, default: 1}
        max_tokens: {$ref: "#/components/schemas/TokenLimit"}
        n_predict: {$ref: "#/components/schemas/TokenLimit", description: Yields to max_tokens.}
        max_completion_tokens: {$ref: "#/components/schemas/TokenLimit", description: Wins over max_tokens.}
        stop: {type: [string, array], maxLength: 1024, maxItems: 32, items: {type: string, maxLength: 1024}}
        response_format:
          type: object
          required: [type]
          properties:
            type: {enum: [text, json_object, json_schema]}
            json_schema: {type: object, required: [schema], properties: {schema: {type: object}}}
        json_schema: {type: object, description: A schema for the answer. Not with response_format or grammar.}
        store: {type: boolean, description: Nothing is stored.}
        verbosity: {type: string, description: It has no effect.}
        grammar: {type: string, maxLength: 65536, description: GBNF with a rule named root.}
    Conversation:
      type: object
      required: [messages]
      properties:
        messages: {type: array, minItems: 1, maxItems: 2048, items: {$ref: "#/components/schemas/Message"}}
        tools: {type: array, maxItems: 128, items: {$ref: "#/components/schemas/Tool"}}
        tool_choice: {oneOf: [{enum: [none, auto, required]}, {$ref: "#/components/schemas/Tool"}]}
        parallel_tool_calls: {type: boolean, default: true}
        add_generation_prompt: {type: boolean, description: "True by default, unless the last message is continued."}
        continue_final_message: {type: boolean, default: false}
        chat_template_kwargs: {type: object}
        reasoning_effort: {type: string, description: Given to the chat template under this name.}
    ChatRequest:
      allOf: [{$ref: "#/components/schemas/Conversation"}, {$ref: "#/components/schemas/Options"}]
      properties:
        logprobs: {type: boolean, default: false}
        top_logprobs: {type: integer, minimum: 0, maximum: 20}
    TextRequest:
      allOf: [{$ref: "#/components/schemas/Options"}]
      required: [prompt]
      properties:
        prompt:
          anyOf:
            - type: string
            - $ref: "#/components/schemas/TokenIds"
            - {type: array, maxItems: 128, items: {oneOf: [{type: string}, {$ref: "#/components/schemas/TokenIds"}]}}
        logprobs: {type: integer, minimum: 0, maximum: 20}
        echo: {type: boolean, default: false, description: Each choice begins with its prompt. With logprobs that is scored too.}
        add_special_tokens: {type: boolean, default: true}
    Message:
      type: object
      properties:
        role: {enum: [system, developer, user, assistant, tool]}
        content:
          type: [string, array, "null"]
          items: {type: object, properties: {type: {enum: [text, refusal]}, text: {type: string}}}
        name: {type: string}
        refusal: {type: [string, "null"]}
        reasoning_content: {type: string}
        reasoning: {type: string, description: "In a request, another name for reasoning_content."}
        tool_call_id: {type: string}
        tool_calls:
          type: array
          items:
            type: object
            properties:
              index: {type: integer, description: In a stream only.}
              id: {type: string}
              type: {const: function}
              function: {type: object, properties: {name: {type: string}, arguments: {type: string}}}
    Tool:
      type: object
      required: [function]
      properties:
        type: {const: function}
        function:
          type: object
          required: [name]
          properties:
            name: {type: string, maxLength: 128}
            description: {type: string}
            parameters: {type: object}
            strict: {type: boolean, default: false}
    Completion:
      type: object
      properties:
        id: {type: string}
        object: {enum: [chat.completion, chat.completion.chunk, text_completion]}
        created: {type: integer}
        model: {type: string}
        choices:
          type: array
          items:
            type: object
            properties:
              index: {type: integer}
              message: {$ref: "#/components/schemas/Message"}
              delta: {$ref: "#/components/schemas/Message"}
              text: {type: string}
              logprobs: {type: [object, "null"]}
              finish_reason: {enum: [stop, length, tool_calls, null]}
        usage:
          type: object
          properties:
            prompt_tokens: {type: integer}
            completion_tokens: {type: integer}
            total_tokens: {type: integer}
            prompt_tokens_details: {type: object, properties: {cached_tokens: {type: integer}}}
        baton: {$ref: "#/components/schemas/Report"}
    ResponsesRequest:
      allOf: [{$ref: "#/components/schemas/Sampling"}]
      required: [input]
      properties:
        input: {type: [string, array], items: {$ref: "#/components/schemas/Item"}}
        instructions: {type: string}
        max_output_tokens: {$ref: "#/components/schemas/TokenLimit"}
        tools: {type: array, maxItems: 128, items: {type: object, required: [type]}}
        tool_choice: {oneOf: [{enum: [none, auto, required]}, {type: object, required: [type]}]}
        parallel_tool_calls: {type: boolean, default: true}
        reasoning: {type: object, properties: {effort: {type: string}}}
        text: {type: object, properties: {format: {$ref: "#/components/schemas/Format"}}}
        chat_template_kwargs: {type: object}
        include: {type: array, items: {type: string}, description: It has no effect.}
        metadata: {type: object, description: Repeated in the response.}
        store: {type: boolean, description: Nothing is stored.}
    Format:
      type: object
      required: [type]
      properties: {type: {enum: [text, json_object, json_schema]}, schema: {type: object}}
    Item:
      type: object
      description: As in OpenAI's Responses API.
      additionalProperties: true
      properties:
        type:
          enum: [message, reasoning, function_call, function_call_output, custom_tool_call, custom_tool_call_output,
                 tool_search_call, tool_search_output, additional_tools, configuration_update, agent_message, web_search_call]
    Response:
      type: object
      description: It also repeats the request's instructions, tools and other settings.
      additionalProperties: true
      properties:
        id: {type: string}
        object: {const: response}
        created_at: {type: integer}
        model: {type: string}
        status: {enum: [in_progress, completed, incomplete, failed]}
        incomplete_details: {type: [object, "null"], properties: {reason: {enum: [max_output_tokens, null]}}}
        error: {type: [object, "null"], properties: {code: {type: string}, message: {type: string}}}
        output: {type: array, items: {$ref: "#/components/schemas/Item"}}
        usage:
          type: [object, "null"]
          properties:
            input_tokens: {type: integer}
            input_tokens_details: {type: object, properties: {cached_tokens: {type: integer}, cache_write_tokens: {const: 0}}}
            output_tokens: {type: integer}
            output_tokens_details: {type: object, properties: {reasoning_tokens: {type: integer}}}
            total_tokens: {type: integer}
        baton: {$ref: "#/components/schemas/Report"}
    MessagesPrompt:
      type: object
      required: [messages]
      properties:
        model: {type: string}
        system: {$ref: "#/components/schemas/Blocks"}
        messages:
          type: array
          minItems: 1
          maxItems: 2048
          description: A last message of the assistant's is continued.
          items:
            type: object
            required: [role, content]
            properties: {role: {enum: [user, assistant, system]}, content: {$ref: "#/components/schemas/Blocks"}}
        tools: {type: array, maxItems: 128, items: {type: object, required: [name, input_schema]}}
        tool_choice:
          type: object
          properties: {type: {enum: [auto, any, tool, none]}, name: {type: string}, disable_parallel_tool_use: {type: boolean}}
        thinking: {type: object, properties: {type: {enum: [enabled, adaptive, between_tools, disabled]}}}
        output_config: {type: object, properties: {effort: {type: string}, format: {$ref: "#/components/schemas/Format"}}}
        chat_template_kwargs: {type: object}
    MessagesRequest:
      allOf: [{$ref: "#/components/schemas/MessagesPrompt"}, {$ref: "#/components/schemas/Sampling"}]
      properties:
        max_tokens: {$ref: "#/components/schemas/TokenLimit"}
        stop_sequences: {type: array, maxItems: 32, items: {type: string, maxLength: 1024}}
    Blocks:
      type: [string, array]
      items:
        type: object
        description: As in Anthropic's Messages API.
        additionalProperties: true
        properties: {type: {enum: [text, thinking, redacted_thinking, tool_use, tool_result, document, search_result]}}
    MessagesReply:
      type: object
      properties:
        id: {type: string}
        type: {const: message}
        role: {const: assistant}
        model: {type: string}
        content: {$ref: "#/components/schemas/Blocks"}
        stop_reason: {enum: [end_turn, stop_sequence, tool_use, max_tokens, model_context_window_exceeded]}
        stop_sequence: {type: [string, "null"]}
        usage:
          type: object
          properties:
            input_tokens: {type: integer, description: Without the cached ones.}
            cache_read_input_tokens: {type: integer}
            cache_creation_input_tokens: {const: 0}
            output_tokens: {type: integer}
            output_tokens_details: {type: object, properties: {thinking_tokens: {type: integer}}}
        baton: {$ref: "#/components/schemas/Report"}
    MessagesError:
      type: object
      properties:
        type: {const: error}
        error: {type: object, properties: {type: {type: string}, message: {type: string}}}
        request_id: {type: string}
    EmbeddingsRequest:
      type: object
      required: [input]
      properties:
        model: {type: string}
        input:
          anyOf:
            - type: string
            - $ref: "#/components/schemas/TokenIds"
            - {type: array, maxItems: 2048, items: {oneOf: [{type: string}, {$ref: "#/components/schemas/TokenIds"}]}}
        encoding_format: {enum: [float, base64], default: float}
        dimensions: {type: integer, minimum: 1, description: Keeps each vector's first numbers and scales them to length 1.}
        add_special_tokens: {type: boolean, default: true}
    Embeddings:
      type: object
      properties:
        object: {const: list}
        model: {type: string}
        usage: {type: object, properties: {prompt_tokens: {type: integer}, total_tokens: {type: integer}}}
        data:
          type: array
          items:
            type: object
            properties:
              object: {const: embedding}
              index: {type: integer}
              embedding: {type: [array, string], items: {type: number}, description: A string is base64 of little-endian 32-bit floats.}
    Report:
      type: object
      description: What happened. A stream has it in the event that ends a choice.
      properties:
        prefill_worker: {type: [string, "null"]}
        decode_worker: {type: string}
        transport: {type: string, description: "The backend that carried the blocks, or none."}
        transferred_tokens: {type: integer}
        transferred_bytes: {type: integer}
        decode_prompt_tokens: {type: integer}
        attempts: {type: integer, minimum: 1}
        drafted_tokens: {type: integer}
        accepted_tokens: {type: integer}
        local_reason:
          description: Why the generating worker read the prompt itself. Absent when it did not.
          enum: [never, no_prefill_worker, short, idle_decode, lent_prefill, scored, follows_stream, prefill_busy,
                 slow_prefill, slow_link, transfer_failed]
        path:
          type: array
          description: The workers that generated, in order. Present only after a resumption or a move.
          items:
            type: object
            properties:
              worker: {type: string}
              arrival: {enum: [started, resumed, moved]}
              after_tokens: {type: integer, description: Those generated before this worker took over.}
        cached_tokens:
          type: object
          description: Where the prompt tokens that no worker computed were found.
          properties:
            memory: {type: integer}
            peer: {type: integer}
            disk: {type: integer}
        timings:
          type: object
          properties:
            queue_ms: {type: number}
            prefill_ms: {type: number}
            first_token_ms: {type: number}
            total_ms: {type: number}
    Model:
      type: object
      properties:
        id: {type: string}
        object: {const: model}
        created: {type: integer}
        owned_by: {type: string}
        max_model_len: {type: integer}
    Worker:
      type: object
      description: One that does not answer has no field after kv_tokens_capacity. Only Baton's own workers have all.
      additionalProperties: true
      properties:
        id: {type: [string, "null"]}
        role: {enum: [prefill, decode, null]}
        url: {type: string}
        pid: {type: [integer, "null"]}
        engine: {type: string, description: "baton, vllm, sglang or trtllm"}
        state: {type: string, description: "ready, draining, stuck, unreachable or unauthorized"}
        reason: {type: [string, "null"], description: Why it is unusable or has no partner.}
        model: {type: [string, "null"]}
        transports: {type: array, items: {type: string}}
        kv_tokens_in_use: {type: integer}
        kv_tokens_capacity: {type: integer}
        running: {type: integer, description: Requests that hold a KV reservation.}
        waiting: {type: integer, description: Requests that wait for one.}
        generating: {type: integer, description: Running requests that stream tokens.}
        pending_prompt_tokens: {type: integer, description: Those that it has yet to compute itself.}
        prefill_tokens_per_second: {type: number, description: Measured on recent prompts; 0 until there has been one.}
        context_limit: {type: integer, description: "The most tokens of one request, prompt and output together."}
        kv_bytes_per_token: {type: integer, description: 0 for another engine's worker.}
        incarnation: {type: string, description: New at every start.}
        circuit: {enum: [closed, open, half_open], description: "This frontend's circuit breaker for it. While open, it gets no requests."}
        fingerprint:
          type: object
          description: What must be equal for two workers to pair.
          properties:
            protocol_version: {type: string}
            weights: {type: string}
            kv_type: {type: string}
            flash_attention: {type: string}
            rope: {type: string}
            block_tokens: {type: string}
            state_format: {type: string}
        prompt_tokens_computed: {type: integer, description: "Since the worker started, counted as each batch ends."}
        threads:
          type: object
          properties:
            own: {type: integer, description: Its share when its neighbours have work too.}
            in_use: {type: integer, description: Those of its current batch. Any above its own are borrowed.}
            pool: {type: string, description: Equal for workers that lend each other cores; empty for one that lends none.}
        links:
          type: object
          description: The transport that carried its latest block to each worker, by that worker's id.
          additionalProperties: {type: string}
        cache:
          type: object
          description: The block cache. A tier that is off has no capacity.
          properties:
            blocks: {type: integer, description: Those that this frontend has been told of.}
            memory_bytes: {type: integer}
            memory_capacity: {type: integer}
            disk_bytes: {type: integer}
            disk_capacity: {type: integer}
    Error:
      type: object
      properties:
        error:
          type: object
          properties:
            message: {type: string}
            type: {enum: [invalid_request_error, rate_limit_error, server_error]}
            param: {type: [string, "null"]}
            code: {type: string}
