package dev.baton.transfer.ucx.binding;

import static dev.baton.transfer.ucx.binding.UcxLibrary.check;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** UCX's view of this machine's transports. */
public final class UcpContext implements AutoCloseable {
    private static final Pattern RESOURCE = Pattern.compile("resource +\\d+ *:.* (\\S+/\\S+)");

    private final String version;
    private final long context;

    /** @param settings by their names without {@code UCX_}; they win over the process's environment */
    public UcpContext(Map<String, String> settings) {
        version = UcxLibrary.load();
        long[] config = {0};
        check("read its settings", Ucp.ucp_config_read(0, 0, config));
        try (var parameters = new Struct()) {
            settings.forEach((name, value) -> check("set UCX_" + name, Ucp.ucp_config_modify(config[0], name, value)));
            parameters
                    .putLong(0, UcpLayout.CONTEXT_MASK)
                    .putLong(UcpLayout.CONTEXT_FEATURES, UcpLayout.MESSAGES_AND_WAKEUP);
            long[] created = {0};
            check(
                    "start",
                    Ucp.ucp_init_version(
                            UcxLibrary.API_MAJOR, UcxLibrary.API_MINOR, parameters.address(), config[0], created));
            context = created[0];
        } finally {
            Ucp.ucp_config_release(config[0]);
        }
    }

    public String version() {
        return version;
    }

    /** What UCX may choose from, as transport/device. */
    public List<String> resources() {
        return namesIn(Posix.capture(stream -> Ucp.ucp_context_print_info(context, stream)), RESOURCE);
    }

    long handle() {
        return context;
    }

    @Override
    public void close() {
        Ucp.ucp_cleanup(context);
    }

    static List<String> namesIn(String report, Pattern name) {
        return name.matcher(report)
                .results()
                .map(match -> match.group(1))
                .distinct()
                .toList();
    }
}
