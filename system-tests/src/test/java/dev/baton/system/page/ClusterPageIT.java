package dev.baton.system.page;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.system.stack.Service;
import dev.baton.system.stack.Stack;
import dev.baton.testing.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.chrome.ChromeDriver;

/**
 * The page at {@code /} in Chromium, on a cluster that wants an API key and has markup in its names. The model is slow
 * enough to be interrupted, and never ends an answer by itself. The tests that do damage come last.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterPageIT {
    private static final String MARKUP = "<u>x</u><img src=x>";
    private static final String READER = "<u>reader</u>";
    /** More tokens than any test waits for. */
    private static final int ENDLESS = 4000;

    private static final String TENANTS = """
            baton.api.tenants:
              ops: {key: ops-key, admin: true}
              ann: {key: ann-key, requests-per-minute: 1}
            """;

    @TempDir
    private static Path folder;

    private static ChromeDriver browser;
    private static Stack stack;
    private static Page page;

    @BeforeAll
    static void start() throws IOException {
        browser = Browser.open();
        Files.writeString(settings(), TENANTS + "  leaver: {key: leaver-key, admin: true}\n");
        stack = Stack.builder()
                .lendCores()
                // So that they lend to no other test's workers.
                .environment("JAVA_OPTS", "-Djava.io.tmpdir=" + folder)
                .everyWorker("--baton.model=synthetic:135m", "--baton.model-name=" + MARKUP)
                .everyWorker("--baton.engine.kv-capacity=8192", "--baton.engine.chunk-tokens=64")
                .worker("prefill", "--baton.worker.id=" + READER)
                .worker("decode")
                .worker("decode")
                .frontend("--spring.config.additional-location=" + settings())
                .frontend("--baton.routing.remote-prefill=always", "--baton.routing.lend-workers=false")
                .frontend("--baton.routing.resume-timeout=" + Service.PATIENCE)
                .start();
        page = new Page(browser, stack.url());
    }

    private static Path settings() {
        return folder.resolve("baton.yaml");
    }

    @AfterAll
    static void stop() {
        if (browser != null) {
            browser.quit();
        }
        if (stack != null) {
            stack.close();
        }
    }

    @BeforeEach
    void openAsAdmin() {
        page.open();
        page.giveKey("ops-key");
        page.awaitText("#health", "workers ready");
        browser.manage().logs().get("browser");
    }

    @Test
    void listsTheWorkersAndLoadsNothingFromElsewhereNorWithTheKeyInAUrl() {
        page.awaitText("#health[data-state=ready]", "3 of 3 workers ready");
        page.awaitText("#prefill-workers", "KV 0 of 8,192 tokens");
        assertThat(page.texts("#decode-workers .pill")).containsExactly("ready", "ready");
        assertThat((List<?>) browser.executeScript("return performance.getEntries().map(entry => entry.name)"
                        + ".filter(name => name.includes('/')).concat(location.href)"))
                .map(Object::toString)
                .contains(stack.url() + "/v1/cluster")
                .allMatch(url -> url.startsWith(stack.url()) && !url.contains("ops-key"));
    }

    @Test
    void aKeyIsAskedForOnThePageAndKeptUntilItIsForgotten() {
        page.open();
        assertThat(page.focus()).isEqualTo("key");
        page.giveKey("not-the-key");
        page.awaitText("#key-message", "That key is wrong");
        page.giveKey("ops\u2013key");
        page.awaitText("#key-message", "That is no key");

        page.giveKey(" Bearer ops-key ");
        page.awaitText("#health", "workers ready");
        assertThat(page.focus()).isEqualTo("prompt");
        browser.navigate().refresh();
        page.awaitText("#health", "workers ready");
        assertThat(page.shows("#key-form")).isFalse();

        page.click("forget-key");
        page.awaitText("#key-message", "needs an API key");
        assertThat(page.texts(".worker")).isEmpty();
    }

    @Test
    void aRevokedKeyIsSaidToBeSoAndTheWorkersAreNoLongerShown() throws IOException {
        page.open();
        page.giveKey("leaver-key");
        page.awaitText("#health", "workers ready");

        Files.writeString(settings(), TENANTS);

        page.awaitText("#key-message", "revoked");
        assertThat(page.shows("#key-form")).isTrue();
        assertThat(page.texts(".worker")).isEmpty();
    }

    @Test
    void aTenantWhoIsNoAdminChatsAndIsToldOfItsLimitAndWhyThePanelsAreEmpty() {
        page.click("change-key");
        page.giveKey("ann-key");
        page.awaitText("#workers-note", "Only an admin's key");
        assertThat(page.texts(".worker")).isEmpty();
        assertThat(page.texts(".peak")).containsOnly("for admins");
        assertThat(page.text("#model")).isEqualTo(MARKUP);

        page.send("Hello", 1);
        page.awaitText("[aria-busy=false] .path", READER);
        page.send("Again", 1);
        page.awaitPattern(".assistant .error", "Try again in \\d+ s");
        assertThat(page.text(".assistant .error")).containsOnlyOnce("Try again");
        assertThat(page.draft()).isEqualTo("Again");
    }

    @Test
    void aChatShowsItsPathTimelineAndTransportAndMovesThePlots() {
        page.awaitText("#output-rate output", "0");
        page.send("Why is the sky blue?", 8);

        page.awaitText(".timeline + .figures", "first token");
        assertThat(page.text(".path")).containsPattern("reader.*→shm · \\d+ tokens · [\\d.]+ .B→decode-\\d+");
        assertThat(page.text(".timeline + .figures")).containsPattern("queue .*s.*prefill .*s.*decode .*s");
        assertThat(page.text(".ending")).isEqualTo("Cut off after 8 tokens: that is the limit set above.");
        page.awaitPattern("#prefill-workers .links", "KV over shm to .*" + page.text(".path .decode"));
        page.awaitText("#decode-workers", "KV over shm from " + READER);
        assertThat(page.texts("#prefill-workers .tag")).containsExactly("shm");
        for (String plot : List.of("prompt-rate", "first-token", "output-rate", "inter-token")) {
            page.awaitText("#" + plot + " .peak", "peak");
        }
        assertThat(browser.manage().logs().get("browser")).isEmpty();
    }

    @Test
    void aPromptThatWasReadLocallySaysWhyAndASecondTurnWhatWasCached() {
        page.chooseRemotePrefill("never");
        page.send("Where is the cache? ".repeat(5), 1);
        page.awaitText("[aria-busy=false] .path", "read the prompt itself: remote prefill is set to never");
        page.send("And then?", 1);

        page.awaitPattern(".assistant:last-child .path", "tokens cached: \\d+ from (memory|a peer)");
        assertThat(page.text("#decode-workers .cache")).containsPattern("memory .*B of .*B");
    }

    @Test
    void whatUsersModelsAndWorkersSayStaysText() {
        // A grammar puts the words in the model's mouth.
        browser.executeScript("""
                const [real, grammar] = [fetch, arguments[0]];
                window.fetch = (url, call) =>
                    real(url, call.body ? {...call, body: JSON.stringify({...JSON.parse(call.body), grammar})} : call);
                """, "root ::= \"" + MARKUP + "\"");
        page.send(MARKUP, 64);

        page.awaitText("[aria-busy=false] .path", READER);
        assertThat(List.of(page.text(".user"), page.text(".answer"), page.text("#model")))
                .containsOnly(MARKUP);
        assertThat(page.text("#workers")).contains(MARKUP, READER);
        assertThat(page.texts("main u, main img, .ending")).isEmpty();
    }

    @Test
    void doubleClicksSendOnceAndStopOnceAndLeaveTheFocusInTheBox() {
        page.type("max-tokens", Integer.toString(ENDLESS));
        page.type("prompt", "Hello");
        page.doubleClick("send");
        assertThat(page.focus()).isEqualTo("prompt");
        page.awaitPattern("[aria-busy=true] .answer", "...");

        page.type("prompt", "A draft");
        page.doubleClick("stop");

        page.awaitText("[aria-busy=false] .ending", "Stopped.");
        assertThat(page.text(".path")).containsPattern("reader.*→shm.*→decode-\\d+");
        assertThat(page.texts(".user")).containsExactly("Hello");
        assertThat(page.draft()).isEqualTo("A draft");
        assertThat(page.focus()).isEqualTo("prompt");
    }

    @Test
    void aFailedSendKeepsItsTextAndTheChatGoesOn() {
        String tooLong = "1 2 ".repeat(5000);
        page.send(tooLong, 1);
        page.awaitText(".assistant .error", "context");
        assertThat(page.draft()).isEqualTo(tooLong);

        page.send("Hello", 1);
        page.awaitText(".path", READER);
        assertThat(page.texts(".user")).containsExactly("Hello");
    }

    @Test
    void whileALongPromptIsReadItsRateAndTheBorrowedCoresShow() {
        Suite.require(Runtime.getRuntime().availableProcessors() > 1, "there is no second core to lend");
        page.awaitPattern("#prompt-rate output", "^0$");
        page.send("A long prompt. ".repeat(950), 1);

        page.awaitPattern("#prompt-rate output", "[1-9]");
        page.awaitPattern("#prefill-workers .cores", "1 core and \\d borrowed");
        page.awaitText("#decode-workers .cores", "lent to " + READER);
        page.click("stop");

        page.awaitText(".ending", "Stopped before the answer began.");
        page.awaitPattern("#prompt-rate output", "^0$");
        page.awaitText("#prefill-workers .cores", "idle");
    }

    @Test
    void thePromptRateHoldsThroughBatchesThatOutlastAPoll() {
        // Batches of 300 tokens take 3 s each, from second 0 until second 9. Earlier prompts ran at 90 a second.
        Object rates = page.withModule("prompt-rate", """
                const rate = new it.PromptRate();
                return [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10].map(second => rate.read([{
                    incarnation: "a", state: "ready", generating: 0, prefill_tokens_per_second: 90,
                    threads: {in_use: second > 0 && second < 9 ? 1 : 0},
                    prompt_tokens_computed: 5000 + 300 * Math.floor(second / 3),
                }], 1000 * second)).join(" ");
                """);

        assertThat(rates).isEqualTo("0 90 90 100 100 100 100 100 100 100 0");
    }

    @Test
    void percentilesComeFromTheStepBetweenScrapesAndARestartIsNoStep() {
        Object figures = page.withModule("metrics", """
                const scrape = (fast, all) => it.parse(`baton_t_bucket{le="1.0"} ${fast}\\nbaton_t_bucket{le="+Inf"} ${all}
                baton_t_bucket{le="3.0"} ${all}\\nbaton_t_count ${all}`);
                const [before, after] = [scrape(100, 100), scrape(102, 106)];
                return {median: it.quantile(it.growth(before, after), "baton_t", 0.5), restart: !it.growth(after, before)};
                """);

        assertThat(figures).isEqualTo(Map.of("median", 1.5, "restart", true));
    }

    @Test
    void anotherEnginesWorkerIsShownWithTheLittleThatItTells() {
        browser.executeScript("""
                const real = fetch;
                const worker = {id: "gpu:8200", role: "decode", engine: "vllm", url: "http://gpu:8200", pid: null,
                    state: "ready", reason: null, model: "m", transports: ["nixl"], kv_tokens_in_use: 5,
                    kv_tokens_capacity: 90, running: 1, waiting: 0, generating: 1, incarnation: "a", circuit: "closed"};
                window.fetch = async (url, call) =>
                    url.pathname === "/v1/cluster" ? Response.json({workers: [worker]}) : real(url, call);
                """);

        page.awaitText("#health[data-state=ready]", "1 of 1 worker ready");
        assertThat(page.text("#decode-workers"))
                .contains("nixl", "m on vllm", "KV 5 of 90")
                .doesNotContain("core");
        page.awaitPattern("#output-rate output", "\\d");
        page.send("Hello there", 1);
        page.awaitText("#prompt-rate .peak", "peak");
    }

    @Test
    void theHeaderIsRedByTheFrontendsHealthAndNotByTheWorkersRoles() {
        browser.executeScript("""
                const real = fetch;
                window.only = {role: "prefill", health: 200};
                window.fetch = async (url, call) => {
                    if (url.pathname === "/health") return Response.json({}, {status: only.health});
                    const reply = await real(url, call);
                    if (url.pathname !== "/v1/cluster") return reply;
                    return Response.json({workers: (await reply.json()).workers.filter(({role}) => role === only.role)});
                };
                """);
        page.awaitText("#health", "1 of 1 worker ready");
        assertThat(page.texts("#health[data-state=ready]")).hasSize(1);

        browser.executeScript("window.only = {role: 'decode', health: 503}");

        page.awaitText("#health[data-state=down]", "2 of 2 workers ready · no request can be served");
    }

    @Test
    @Order(Order.DEFAULT + 1)
    void anAnswerThatIsMovedAndThenResumedSaysSoWithItsPath() {
        page.send("Hello", ENDLESS);
        page.awaitText(".path", "decode-");
        Service first = stack.worker(page.text(".path .decode"));

        first.terminate();
        page.awaitPattern(".path", first.id() + "→moved after \\d+ tokens?→decode-");
        Service second = stack.worker(page.texts(".path .decode").get(1));
        first.awaitExit();
        second.kill();
        first.start();

        page.awaitPattern(
                ".path",
                "reader.*→shm.*→%s→moved.*→%s→resumed after \\d+ tokens→%1$s".formatted(first.id(), second.id()));
    }

    @Test
    @Order(Order.DEFAULT + 2)
    void theHeaderIsNotGreenWhenWorkersCannotPair() {
        Service odd = stack.workers("decode").stream()
                .filter(worker -> !worker.isAlive())
                .findFirst()
                .orElse(stack.workers("decode").get(0));
        odd.kill();
        odd.start("--baton.engine.kv-type=f32");

        page.awaitText("#health[data-state=degraded]", "3 of 3 workers ready · 1 cannot pair");
        assertThat(page.text("#decode-workers .error")).contains("kv_type differs");
    }

    @Test
    @Order(Order.DEFAULT + 3)
    void aDeadWorkerShowsAndADeadFrontendCutsTheAnswerOffAndLeavesNoLiveFigure() {
        stack.workers("prefill").get(0).kill();
        page.awaitText("#prefill-workers", "unreachable");
        page.send("Hello", ENDLESS);
        page.awaitPattern("#output-rate output", "[1-9]");
        page.awaitPattern(".answer", ".");

        stack.frontend().kill();

        page.awaitText("#health[data-state=unreachable]", "No answer from the frontend");
        assertThat(page.texts("#plots output")).hasSize(4).containsOnly("–");
        assertThat(page.text("#workers.stale #workers-note")).startsWith("Not live");
        page.awaitText(".ending", "Cut off. The connection to the frontend broke.");
        assertThat(page.text(".path")).containsPattern("decode-\\d+read the prompt itself: (no prefill|the hand-over)");

        page.send("Anyone there?", 1);
        page.awaitText(".assistant:last-child .error", "No answer from the frontend");
        assertThat(page.draft()).isEqualTo("Anyone there?");
    }
}
