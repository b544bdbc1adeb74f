package dev.baton.transfer.contract;

import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/**
 * Runs test classes without Maven, as in a guest or on a GPU host. A suite that cannot run is a failure. After
 * {@code mvn -pl transfer-lib -am package -DskipTests}, in {@code transfer-lib/target}:
 *
 * <pre>java -cp 'classes:test-classes:test-lib/*' dev.baton.transfer.contract.SuiteRunner CLASS[#METHOD]...</pre>
 */
public final class SuiteRunner {
    private SuiteRunner() {}

    public static void main(String[] names) {
        System.setProperty("baton.test.all", "true");
        var request = LauncherDiscoveryRequestBuilder.request().filters(EngineFilter.includeEngines("junit-jupiter"));
        for (String name : names) {
            request.selectors(
                    name.contains("#") ? DiscoverySelectors.selectMethod(name) : DiscoverySelectors.selectClass(name));
        }
        var listener = new SummaryGeneratingListener();
        LauncherFactory.create().execute(request.build(), listener, new TestExecutionListener() {
            @Override
            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                if (test.getSource().orElse(null) instanceof MethodSource method && test.isTest()) {
                    String reason =
                            result.getThrowable().map(thrown -> " " + thrown).orElse("");
                    System.out.println(
                            result.getStatus() + " " + method.getClassName() + "#" + method.getMethodName() + reason);
                }
            }
        });
        var summary = listener.getSummary();
        summary.printFailuresTo(new PrintWriter(System.out, true, StandardCharsets.UTF_8), 30);
        System.out.println(summary.getTestsSucceededCount() + " of " + summary.getTestsFoundCount() + " tests passed");
        boolean allRan =
                summary.getTestsFoundCount() > 0 && summary.getTestsSucceededCount() == summary.getTestsFoundCount();
        System.exit(allRan && summary.getTotalFailureCount() == 0 ? 0 : 1);
    }
}
