package dev.baton.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What an API server does not check: that the objects of a deployment fit one another. */
@ParameterizedClass
@ValueSource(strings = {"tcp", "ucx", "rdma", "xgmi"})
class ManifestTest {
    private static final int DEFAULT_PROGRESS_DEADLINE = 600;

    private final String transport;
    private final Manifest manifest;

    ManifestTest(String transport) {
        this.transport = transport;
        this.manifest = Manifest.of(transport);
    }

    @Test
    void everyServiceSelectsOneKindOfPodThatListensOnItsPort() {
        assertThat(manifest.all("Service"))
                .hasSize(3)
                .allSatisfy(service -> assertThat(manifest.selected(service.at("/spec/selector")))
                        .singleElement()
                        .satisfies(pod -> assertThat(pod.findValues("containerPort"))
                                .contains(service.at("/spec/ports/0/port"))));
    }

    @Test
    void everyDeploymentHasABudgetAndAnAutoscaler() {
        assertThat(manifest.all("PodDisruptionBudget"))
                .flatMap(budget -> manifest.selected(budget.at("/spec/selector/matchLabels")))
                .containsExactlyInAnyOrderElementsOf(manifest.pods());
        assertThat(manifest.all("HorizontalPodAutoscaler"))
                .map(scaler -> manifest.named(
                        "Deployment", scaler.at("/spec/scaleTargetRef/name").asString()))
                .containsExactlyInAnyOrderElementsOf(manifest.all("Deployment"));
    }

    @Test
    void theNetworkPolicyGuardsTheWorkersAndLetsEveryPodOfTheDeploymentReachThem() {
        JsonNode policy = manifest.all("NetworkPolicy").get(0).path("spec");

        assertThat(manifest.selected(policy.at("/podSelector/matchLabels")))
                .flatMap(pod -> pod.at("/spec/containers").valueStream().toList())
                .isEqualTo(manifest.workerContainers());
        assertThat(policy.path("ingress").findValues("matchLabels"))
                .flatMap(manifest::selected)
                .containsAll(manifest.pods());
    }

    @Test
    void everyDrainFitsItsGracePeriod() {
        for (JsonNode pod : manifest.pods()) {
            for (JsonNode container : pod.at("/spec/containers")) {
                String drain = container
                        .path("env")
                        .valueStream()
                        .filter(variable -> variable.path("name").asString().matches(".*(DRAIN|SHUTDOWN).*"))
                        .map(variable -> variable.path("value").asString())
                        .findFirst()
                        .orElseThrow();
                int preStop = container.at("/lifecycle/preStop/sleep/seconds").asInt(0);

                assertThat(preStop + Integer.parseInt(drain.replace("s", "")))
                        .isLessThan(
                                pod.at("/spec/terminationGracePeriodSeconds").asInt());
            }
        }
    }

    @Test
    void noRolloutGivesUpBeforeItsStartupProbeDoes() {
        for (JsonNode deployment : manifest.all("Deployment")) {
            JsonNode probe = deployment.findValue("startupProbe");
            int patience = probe.path("periodSeconds").asInt()
                    * probe.path("failureThreshold").asInt();

            assertThat(deployment.at("/spec/progressDeadlineSeconds").asInt(DEFAULT_PROGRESS_DEADLINE))
                    .as(deployment.at("/metadata/name").asString())
                    .isGreaterThanOrEqualTo(patience);
        }
    }

    @Test
    void onlyTheUcxWorkersReadTheUcxSettings() {
        assertThat(manifest.workerContainers()).hasSize(2).allSatisfy(container -> {
            boolean readsThem = container.path("envFrom").findValuesAsString("name").stream()
                    .anyMatch(name ->
                            manifest.named("ConfigMap", name).path("data").has("NIXL_BACKEND"));
            assertThat(readsThem).isEqualTo(transport.equals("ucx"));
        });
    }

    @Test
    void noSecretIsCommittedAndNothingIsPrivileged() {
        assertThat(manifest.all("Secret")).isEmpty();
        assertThat(manifest.pods()).flatMap(pod -> pod.findValues("privileged")).isEmpty();
    }
}
