package dev.baton.transfer.rdma.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jna.Platform;
import dev.baton.testing.CCompiler;
import dev.baton.testing.Suite;
import dev.baton.transfer.TransferException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LayoutTest {
    private static final String HEADER = "infiniband/verbs.h";

    @BeforeEach
    void needsTheHeaders() {
        Suite.require(
                Platform.isLinux() && Files.exists(Path.of("/usr/include", HEADER)), "libibverbs-dev is not installed");
    }

    @Test
    void everyMemberHasTheOffsetAndWidthOfTheRealHeader() throws Exception {
        var expected = new TreeMap<String, Integer>();
        for (Field field : Field.values()) {
            expected.put("offsetof(struct %s, %s)".formatted(field.struct, field.member), field.offset);
            expected.put("sizeof(((struct %s *) 0)->%s)".formatted(field.struct, field.member), field.width);
        }
        CCompiler.assertConstants(HEADER, expected);
    }

    @Test
    void everySizeAndConstantIsThatOfTheRealHeader() throws Exception {
        var expected = new TreeMap<String, Integer>();
        constants(Abi.class).forEach((name, value) -> {
            String struct = name.replace("SIZEOF_", "").toLowerCase(Locale.ROOT);
            expected.put(name.startsWith("SIZEOF_") ? "sizeof(struct " + struct + ")" : name, value);
        });
        CCompiler.assertConstants(HEADER, expected);
    }

    @Test
    void systemConstantsAreThoseOfLibc() throws Exception {
        Map<String, Integer> expected = constants(Posix.class);
        expected.putAll(constants(VerbsException.class));
        expected.put("sizeof(struct pollfd)", Sleeper.POLLFD_BYTES);
        expected.put("offsetof(struct pollfd, events)", Sleeper.POLLFD_EVENTS);
        expected.put("offsetof(struct pollfd, revents)", Sleeper.POLLFD_REVENTS);
        CCompiler.assertConstants("poll.h", expected, "-include", "fcntl.h", "-include", "errno.h");
    }

    @Test
    void aMissingLibraryIsAnErrorThatNamesThePackage() {
        assertThatThrownBy(() -> NativeVerbs.link("libibverbs-absent.so.1"))
                .isInstanceOfSatisfying(TransferException.class, e -> {
                    assertThat(e.kind()).isEqualTo(TransferException.Kind.UNAVAILABLE);
                    assertThat(e.remedy()).contains("libibverbs1");
                });
    }

    private static Map<String, Integer> constants(Class<?> type) throws IllegalAccessException {
        var constants = new TreeMap<String, Integer>();
        for (var field : type.getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers()) && field.getType() == int.class) {
                constants.put(field.getName(), field.getInt(null));
            }
        }
        return constants;
    }
}
