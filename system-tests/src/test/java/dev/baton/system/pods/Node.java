package dev.baton.system.pods;

import static org.awaitility.Awaitility.await;

import dev.baton.engine.Llama;
import dev.baton.system.deploy.Command;
import dev.baton.system.stack.Service;
import dev.baton.testing.Suite;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The throw-away cluster that this JVM runs in, with Baton's images loaded, and a copy of the files that the set-up edits. */
final class Node implements AutoCloseable {
    static final String TAG = "first";
    static final String NEXT_TAG = "second";

    private final Path checkout;
    private final Command statuses;

    /** A pod that is watched from now until its end, since Kubernetes keeps neither log nor status of a deleted one. */
    final class Pod {
        private final String name;
        private final Command log;

        private Pod(String name) {
            this.name = name;
            log = Command.start("kubectl", "logs", "--follow", name).awaitOutput("INFO");
        }

        String name() {
            return name;
        }

        Optional<Integer> exitStatus() {
            return statuses.output()
                    .lines()
                    .filter(line -> line.matches(name + " \\d+"))
                    .map(line -> Integer.valueOf(line.split(" ")[1]))
                    .findFirst();
        }

        int awaitExit() {
            return await().atMost(Service.PATIENCE)
                    .until(this::exitStatus, Optional::isPresent)
                    .orElseThrow();
        }

        /** Waits for the pod's end. */
        String wholeLog() {
            return log.succeeds();
        }
    }

    Node(Path folder) {
        // Anywhere else, kubectl would reach a cluster of the user's.
        Suite.require(
                System.getenv("WITH_KUBERNETES") != null,
                "it is not inside scripts/lab/with-kubernetes.sh, whose --check says what this machine lacks");
        Suite.require(Llama.isInstalled(), "llama.cpp is not installed: run scripts/install-llama.sh");
        Suite.requireProgram("dockerd");
        Path images = folder.resolve("images.tar");
        Command.start("scripts/lab/with-docker.sh", "scripts/lab/save-images.sh", TAG, images)
                .succeeds();
        Command.start("load-image", images).succeeds();
        for (String image : List.of("baton-frontend", "baton-worker-cpu")) {
            String name = "docker.io/library/" + image + ":";
            Command.start("ctr", "--namespace=k8s.io", "images", "tag", name + TAG, name + NEXT_TAG)
                    .succeeds();
        }
        checkout = folder;
        Command.start("cp", "-R", "kubernetes", "scripts", checkout).succeeds();
        statuses = Command.start(
                "kubectl get pods --watch -o".split(" "),
                "jsonpath={.metadata.name} {.status.containerStatuses[0].state.terminated.exitCode}{'\\n'}");
    }

    /** Runs a line of shell as an operator would, in the copy. */
    Command run(String line) {
        return Command.start(Map.of("HF_TOKEN", ""), "env", "--chdir", checkout, "bash", "-ec", line);
    }

    /** The one pod of {@code frontend}, {@code prefill} or {@code decode}. */
    Pod pod(String role) {
        return new Pod(await().atMost(Service.PATIENCE)
                .until(() -> names(role), names -> names.size() == 1)
                .get(0));
    }

    List<String> names(String role) {
        return run("kubectl get pods -o name -l app.kubernetes.io/component=" + role)
                .succeeds()
                .lines()
                .map(name -> name.substring("pod/".length()))
                .toList();
    }

    /** Leaves the pods' states and logs in the test's output. */
    void describe() {
        Command report =
                run("kubectl get pods -o wide; kubectl logs --prefix --tail=50 -l app.kubernetes.io/name=baton");
        report.status();
        System.out.println(report.output());
    }

    @Override
    public void close() {
        statuses.close();
    }
}
