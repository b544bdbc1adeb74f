package dev.baton.frontend.api.openai;

import dev.baton.frontend.output.Usage;
import dev.baton.frontend.routing.Embedding;
import dev.baton.frontend.routing.EmbeddingRequest;
import dev.baton.frontend.routing.Report;
import dev.baton.frontend.usage.Work;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Base64;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.json.JsonMapper;

/** Gathers a request's vectors, each at length 1, and writes them in the order of the inputs. */
final class EmbeddingsReply implements Work {
    private final EmbeddingRequest request;
    private final int dimensions;
    private final boolean base64;
    private final float[][] vectors;

    private volatile boolean admitted;

    /** {@code dimensions} is null for all that the model has. */
    EmbeddingsReply(EmbeddingRequest request, @Nullable Integer dimensions, boolean base64) {
        this.request = request;
        this.dimensions = dimensions != null
                ? dimensions
                : Objects.requireNonNull(request.model().card().embeddingSize());
        this.base64 = base64;
        this.vectors = new float[request.inputs().size()][];
    }

    EmbeddingRequest request() {
        return request;
    }

    @Override
    public String model() {
        return request.model().name();
    }

    @Override
    public boolean admitted() {
        return admitted;
    }

    @Override
    public boolean finished() {
        return Arrays.stream(vectors).allMatch(Objects::nonNull);
    }

    @Override
    public Usage usage() {
        return new Usage(request.tokens(), 0, 0, 0);
    }

    @Override
    public @Nullable Report report() {
        return null;
    }

    long heapBytes() {
        return (long) request.tokens() * Integer.BYTES + (long) vectors.length * dimensions * Float.BYTES;
    }

    void add(Embedding embedding) {
        float[] vector = Arrays.copyOf(embedding.values(), dimensions);
        double squares = 0;
        for (float value : vector) {
            squares += (double) value * value;
        }
        double scale = squares > 0 ? 1 / Math.sqrt(squares) : 0;
        for (int i = 0; i < vector.length; i++) {
            vector[i] = (float) (vector[i] * scale);
        }
        vectors[embedding.input()] = vector;
        admitted = true;
    }

    /** The body, one vector at a time as the client reads, since its text is several times as large as the numbers. */
    Flux<byte[]> json() {
        var bytes = new ByteArrayOutputStream();
        return Flux.using(
                () -> JsonMapper.shared().createGenerator(bytes),
                json -> Flux.range(0, vectors.length).map(index -> {
                    write(json, index);
                    json.flush();
                    byte[] piece = bytes.toByteArray();
                    bytes.reset();
                    return piece;
                }));
    }

    private void write(JsonGenerator json, int index) {
        if (index == 0) {
            json.writeStartObject()
                    .writeStringProperty("object", "list")
                    .writeStringProperty("model", request.model().name())
                    .writeObjectPropertyStart("usage")
                    .writeNumberProperty("prompt_tokens", request.tokens())
                    .writeNumberProperty("total_tokens", request.tokens())
                    .writeEndObject()
                    .writeArrayPropertyStart("data");
        }
        json.writeStartObject()
                .writeStringProperty("object", "embedding")
                .writeNumberProperty("index", index)
                .writeName("embedding");
        writeVector(json, vectors[index]);
        json.writeEndObject();
        if (index == vectors.length - 1) {
            json.writeEndArray().writeEndObject();
        }
    }

    private void writeVector(JsonGenerator json, float[] vector) {
        if (base64) {
            ByteBuffer packed = ByteBuffer.allocate(vector.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
            packed.asFloatBuffer().put(vector);
            json.writeString(Base64.getEncoder().encodeToString(packed.array()));
            return;
        }
        json.writeStartArray();
        for (float value : vector) {
            json.writeNumber(value);
        }
        json.writeEndArray();
    }
}
