package dev.baton.transfer.ucx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testing.Fetched;
import dev.baton.transfer.contract.ChildJvm;
import dev.baton.transfer.contract.SuiteRunner;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The suites that run on the system's UCX, again on 1.22. A process can load only one of the two. */
class CurrentUcxTest {
    @ParameterizedTest
    @ValueSource(classes = {UcxOverTcpTest.class, UcxOverSharedMemoryTest.class})
    void passesTheSuite(Class<?> suite) throws Exception {
        Map<String, String> environment =
                Map.of("LD_LIBRARY_PATH", Fetched.path("ucx/lib").toString());

        assertThat(ChildJvm.run(0, environment, SuiteRunner.class, suite.getName()))
                .contains("UCX 1.22.");
    }
}
