package dev.baton.engine.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

class SafetensorTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"F32, 0000803f000020c000008033", "BF16, 803f20c08033", "F16, 003c00c10100"})
    void readsEachFloatType(String type, String hex) throws IOException {
        try (FileChannel file = FileChannel.open(write(type, 3, hex))) {
            float[] values = new float[3];
            Safetensor.index(file).get("w").readRow(0, values);
            assertThat(values).containsExactly(1, -2.5f, 0x1p-24f);
        }
    }

    @ParameterizedTest
    @CsvSource({"I8, 2", "F16, 2"})
    void refusesAnotherTypeOrAShapeThatTheBytesDoNotFill(String type, int columns) throws IOException {
        try (FileChannel file = FileChannel.open(write(type, columns, "0000"))) {
            assertThatExceptionOfType(IOException.class).isThrownBy(() -> Safetensor.index(file));
        }
    }

    private Path write(String type, int columns, String hex) throws IOException {
        byte[] data = HexFormat.of().parseHex(hex);
        byte[] header = JsonMapper.shared()
                .writeValueAsBytes(Map.of(
                        "w",
                        Map.of("dtype", type, "shape", List.of(columns), "data_offsets", List.of(0, data.length))));
        ByteBuffer bytes = ByteBuffer.allocate(8 + header.length + data.length).order(ByteOrder.LITTLE_ENDIAN);
        return Files.write(
                folder.resolve("w.safetensors"),
                bytes.putLong(header.length).put(header).put(data).array());
    }
}
