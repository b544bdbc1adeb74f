package dev.baton.system;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.EmbedEvent;
import dev.baton.protocol.GenerateRequest;
import dev.baton.protocol.Hold;
import dev.baton.protocol.PrefillEvent;
import dev.baton.protocol.PrefillRequest;
import dev.baton.protocol.SwitchSource;
import dev.baton.protocol.Ticket;
import dev.baton.testing.Suite;
import dev.baton.worker.schedule.BatchPolicy;
import dev.baton.worker.schedule.Goal;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

class ArchitectureTest {
    private static final JavaClasses MAIN = new ClassFileImporter()
            .importPaths(Stream.of(
                            "transfer-lib",
                            "hub-lib",
                            "engine-lib",
                            "jinja-lib",
                            "protocol-lib",
                            "settings-lib",
                            "worker-lib",
                            "prefill-service",
                            "decode-service",
                            "frontend-service")
                    .map(module -> Suite.projectRoot().resolve(module + "/target/classes"))
                    .toList());

    @Test
    void modulesDependOnlyAsDrawn() {
        var modules = layeredArchitecture().consideringOnlyDependenciesInLayers();
        for (String name : new String[] {
            "transfer", "hub", "engine", "jinja", "protocol", "settings", "worker", "prefill", "decode", "frontend"
        }) {
            modules = modules.layer(name).definedBy("dev.baton." + name + "..");
        }
        modules.whereLayer("transfer")
                .mayNotAccessAnyLayer()
                .whereLayer("hub")
                .mayNotAccessAnyLayer()
                .whereLayer("engine")
                .mayOnlyAccessLayers("hub")
                .whereLayer("jinja")
                .mayNotAccessAnyLayer()
                .whereLayer("protocol")
                .mayNotAccessAnyLayer()
                .whereLayer("settings")
                .mayNotAccessAnyLayer()
                .whereLayer("worker")
                .mayOnlyAccessLayers("transfer", "engine", "protocol", "settings")
                .whereLayer("prefill")
                .mayOnlyAccessLayers("worker", "transfer", "engine", "protocol")
                .whereLayer("decode")
                .mayOnlyAccessLayers("worker", "transfer", "engine", "protocol")
                .whereLayer("frontend")
                .mayOnlyAccessLayers("protocol", "jinja", "hub", "settings")
                .check(MAIN);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.baton.(**)").should().beFreeOfCycles().check(MAIN);
    }

    @Test
    void jnaStaysInsideBindingPackages() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..binding..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("com.sun.jna..")
                .check(MAIN);
    }

    @Test
    void theLibrariesNeedNoSpring() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "dev.baton.transfer..",
                        "dev.baton.hub..",
                        "dev.baton.engine..",
                        "dev.baton.jinja..",
                        "dev.baton.protocol..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.springframework..", "reactor..")
                .check(MAIN);
    }

    /** {@code SettingsCatalogueTest} sees only those, so a setting that is read in another way could go unlisted. */
    @Test
    void settingsAreReadThroughConfigurationProperties() {
        noClasses()
                .that()
                .doNotHaveSimpleName("LauncherDefaults") // it supplies defaults, before anything is bound
                .and()
                .resideOutsideOfPackage("dev.baton.settings..") // it finds the files, and binds them after an edit
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Binder.class, Value.class, Environment.class)
                .check(MAIN);
    }

    @Test
    void routingKnowsNoWireProtocol() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "..frontend.routing..",
                        "..frontend.placement..",
                        "..frontend.api..",
                        "..frontend.prompt..",
                        "..frontend.output..")
                .should()
                .dependOnClassesThat(resideInAnyPackage("..frontend.engines..")
                        .or(belongToAnyOf(
                                DecodeEvent.class,
                                PrefillEvent.class,
                                EmbedEvent.class,
                                Ticket.class,
                                GenerateRequest.class,
                                PrefillRequest.class,
                                SwitchSource.class,
                                Hold.class)))
                .check(MAIN);
    }

    /** So it starts at once, and works against a frontend of another release. */
    @Test
    void theStatusCommandIsOnlyAClient() {
        classes()
                .that()
                .resideInAPackage("..frontend.status")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("..frontend.status", "java..", "javax..", "tools.jackson..", "org.jspecify..")
                .check(MAIN);
    }

    @Test
    void noApiKnowsAnother() {
        slices().matching("..frontend.api.(*)..")
                .should()
                .notDependOnEachOther()
                .check(MAIN);
    }

    /** So templates, grammars and tool formats work alike in all of them. */
    @Test
    void anApiSeesOutputOnlyAsDeltas() {
        noClasses()
                .that()
                .resideInAPackage("..frontend.api.*..")
                .should()
                .dependOnClassesThat(
                        resideInAnyPackage("..frontend.template..", "..frontend.grammar..", "..frontend.tools..")
                                .and(not(nameMatching(".*\\.Fragment(\\$.*)?")))
                                .or(nameMatching(".*\\.(GenerationEvent|Answer)(\\$.*)?")))
                .check(MAIN);
        classes()
                .that()
                .haveSimpleName("Delta")
                .should()
                .resideInAPackage("..frontend.output")
                .check(MAIN);
    }

    @Test
    void promptsAndOutputKnowNoApi() {
        noClasses()
                .that()
                .resideInAnyPackage("..frontend.prompt..", "..frontend.output..", "..frontend.request..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("..frontend.api..")
                .check(MAIN);
    }

    @Test
    void theRetryPolicyIsAPureFunction() {
        noClasses()
                .that()
                .haveNameMatching(".*RetryPolicy.*")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("reactor..", "..frontend.placement..", "io.micrometer..")
                .check(MAIN);
    }

    @Test
    void aRoleIsOnlyAPolicy() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.baton.prefill..", "dev.baton.decode..")
                .should()
                .dependOnClassesThat(
                        resideInAnyPackage("dev.baton.worker.*..", "dev.baton.engine..", "dev.baton.transfer..")
                                .and(not(belongToAnyOf(BatchPolicy.class, Goal.class))))
                .check(MAIN);
    }

    @Test
    void theSchedulerAndTheLedgerArePlainObjects() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.baton.worker.schedule..", "dev.baton.worker.kv..", "dev.baton.worker.cache..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.springframework..", "reactor..", "..binding..", "dev.baton.transfer..")
                .check(MAIN);
    }
}
