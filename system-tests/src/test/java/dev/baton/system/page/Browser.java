package dev.baton.system.page;

import dev.baton.testing.Suite;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** The machine's own Chromium, headless, and able to reach loopback only. */
final class Browser {
    private Browser() {}

    static ChromeDriver open() {
        // Given both programs, Selenium looks for no download.
        var options = new ChromeOptions()
                .setBinary(find("chromium", "chromium-browser", "google-chrome"))
                .addArguments("--headless", "--window-size=1280,900", "--disable-gpu", "--disable-dev-shm-usage")
                .addArguments("--disable-background-networking", "--disable-component-update", "--disable-quic")
                .addArguments("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        options.setCapability("goog:loggingPrefs", Map.of("browser", "SEVERE"));
        var driver = new ChromeDriverService.Builder().usingDriverExecutable(find("chromedriver"));
        return new ChromeDriver(driver.build(), options);
    }

    private static File find(String... names) {
        Optional<Path> found = Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .flatMap(folder -> Stream.of(names).map(name -> Path.of(folder, name)))
                .filter(Files::isExecutable)
                .findFirst();
        Suite.require(found.isPresent(), names[0] + " is not on PATH");
        return found.orElseThrow().toFile();
    }
}
