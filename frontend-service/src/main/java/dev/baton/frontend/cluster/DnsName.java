package dev.baton.frontend.cluster;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.scheduler.Schedulers;

/** A name whose every address is a worker, such as a Kubernetes headless service. */
final class DnsName {
    private static final Logger log = LoggerFactory.getLogger(DnsName.class);

    /** May block. */
    interface Resolver {
        InetAddress[] resolve(String host) throws UnknownHostException;
    }

    private final URI name;
    private final Resolver resolver;
    private final AtomicBoolean resolving = new AtomicBoolean();
    private volatile List<String> urls = List.of();
    private volatile boolean failing;

    DnsName(URI name, Resolver resolver) {
        this.name = name;
        this.resolver = resolver;
    }

    /** As of the last look-up. */
    List<String> urls() {
        return urls;
    }

    /** Starts a look-up, unless one is under way. */
    void refresh(Predicate<String> stillAnswers) {
        if (resolving.compareAndSet(false, true)) {
            Schedulers.boundedElastic().schedule(() -> resolve(stillAnswers));
        }
    }

    private void resolve(Predicate<String> stillAnswers) {
        try {
            urls = Arrays.stream(resolver.resolve(name.getHost()))
                    .map(this::url)
                    .toList();
            failing = false;
        } catch (UnknownHostException e) {
            if (!failing) {
                log.info("{} has no address for now", name.getHost());
            }
            failing = true;
            // An outage of DNS looks the same as a name with no records, and must not take working workers away.
            urls = urls.stream().filter(stillAnswers).toList();
        } finally {
            resolving.set(false);
        }
    }

    private String url(InetAddress address) {
        String host = address.getHostAddress();
        return "http://" + (address instanceof Inet6Address ? "[" + host + "]" : host) + ":" + name.getPort();
    }
}
