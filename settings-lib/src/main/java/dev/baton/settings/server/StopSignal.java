package dev.baton.settings.server;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.context.event.ApplicationPreparedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.core.annotation.AnnotatedElementUtils;

/**
 * Makes a service end with status 0 after SIGTERM. The JVM's own handler runs the same shutdown, but ends with 143, which
 * Kubernetes and systemd show as a failure.
 */
final class StopSignal implements ApplicationListener<ApplicationPreparedEvent> {
    @Override
    public void onApplicationEvent(ApplicationPreparedEvent event) {
        Class<?> main = event.getSpringApplication().getMainApplicationClass();
        // A service that another program has started, such as a test, does not own the process.
        if (main == null || !AnnotatedElementUtils.isAnnotated(main, SpringBootConfiguration.class)) {
            return;
        }
        try {
            exitWithZeroOnSigterm();
        } catch (ReflectiveOperationException e) {
            LoggerFactory.getLogger(StopSignal.class)
                    .info("On this JVM, SIGTERM will give status 143: {}", e.toString());
        }
    }

    /** By reflection, because javac warns of any use of {@code sun.misc.Signal}, and that cannot be suppressed. */
    private static void exitWithZeroOnSigterm() throws ReflectiveOperationException {
        Class<?> signal = Class.forName("sun.misc.Signal");
        Class<?> handler = Class.forName("sun.misc.SignalHandler");
        MethodHandle exit =
                MethodHandles.lookup().findStatic(System.class, "exit", MethodType.methodType(void.class, int.class));
        MethodHandle onSignal = MethodHandles.dropArguments(MethodHandles.insertArguments(exit, 0, 0), 0, signal);
        signal.getMethod("handle", signal, handler)
                .invoke(
                        null,
                        signal.getConstructor(String.class).newInstance("TERM"),
                        MethodHandleProxies.asInterfaceInstance(handler, onSignal));
    }
}
