package dev.baton.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.system.stack.Service;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.UUID;

/** A real Kubernetes API server on loopback, with no nodes: it validates and stores objects, and runs no pod. */
final class ApiServer implements AutoCloseable {
    private final Path kubectl = Command.tool("kubectl");
    private final Path folder;
    private final Command etcd;
    private final Command server;

    ApiServer(Path folder) throws IOException, GeneralSecurityException {
        this.folder = folder;
        int port = Service.freePort();
        String store = "http://127.0.0.1:" + Service.freePort();
        String token = UUID.randomUUID().toString();
        Path tokens = Files.writeString(folder.resolve("tokens.csv"), token + ",admin,1,system:masters\n");
        Path key = Files.writeString(folder.resolve("accounts.pem"), newKey());
        Files.writeString(folder.resolve("config"), """
                apiVersion: v1
                kind: Config
                current-context: test
                contexts: [{name: test, context: {cluster: test, user: test}}]
                users: [{name: test, user: {token: %s}}]
                clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: apiserver.crt}}]
                """.formatted(token, port));
        etcd = Command.start(
                Command.tool("etcd"),
                "--data-dir=" + folder.resolve("etcd"),
                "--listen-client-urls=" + store,
                "--advertise-client-urls=" + store,
                "--listen-peer-urls=http://127.0.0.1:" + Service.freePort());
        server = Command.start(
                Command.tool("kube-apiserver"),
                "--etcd-servers=" + store,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--secure-port=" + port,
                "--cert-dir=" + folder,
                "--token-auth-file=" + tokens,
                "--service-account-issuer=test",
                "--service-account-key-file=" + key,
                "--service-account-signing-key-file=" + key,
                "--service-cluster-ip-range=10.96.0.0/24",
                "--allow-privileged");
    }

    void awaitReady() {
        await().atMost(Service.PATIENCE)
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> !server.handle().isAlive()
                        || kubectl("get", "--raw=/readyz").status() == 0);
        assertThat(server.handle().isAlive()).as(server::output).isTrue();
    }

    /** With this, a script's kubectl reaches this server, whatever clusters the user has. */
    Map<String, String> environment() {
        return Map.of(
                "KUBECONFIG", folder.resolve("config").toString(),
                "KUBECACHEDIR", folder.resolve("cache").toString(),
                "PATH", kubectl.getParent() + File.pathSeparator + System.getenv("PATH"));
    }

    Command kubectl(Object... arguments) {
        return Command.start(environment(), kubectl, arguments);
    }

    private static String newKey() throws GeneralSecurityException {
        byte[] key = KeyPairGenerator.getInstance("RSA")
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                .formatted("PRIVATE KEY", Base64.getMimeEncoder().encodeToString(key));
    }

    @Override
    public void close() {
        server.close();
        etcd.close();
    }
}
