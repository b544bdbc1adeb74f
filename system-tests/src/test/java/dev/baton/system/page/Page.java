package dev.baton.system.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.system.stack.Service;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.interactions.Actions;

/** What a person does and sees on the page. Each reading is one step, because the page replaces elements as it polls. */
record Page(ChromeDriver browser, String url) {
    /** As a new tab would, with no key. */
    void open() {
        browser.get(url + "/page/baton.svg");
        browser.executeScript("sessionStorage.clear()");
        browser.get(url + "/");
        awaitText("#key-message", "needs an API key");
    }

    void giveKey(String key) {
        type("key", key, Keys.ENTER);
    }

    /** Replaces what the field holds. */
    void type(String id, CharSequence... keys) {
        WebElement field = browser.findElement(By.id(id));
        field.clear();
        field.sendKeys(keys);
    }

    /** For a text too long to type. */
    void paste(String message) {
        browser.executeScript("document.getElementById('prompt').value = arguments[0]", message);
    }

    void send(String message, int tokens) {
        type("max-tokens", Integer.toString(tokens));
        paste(message);
        browser.findElement(By.id("prompt")).sendKeys(Keys.ENTER);
    }

    void chooseRemotePrefill(String mode) {
        browser.findElement(By.id("remote-prefill")).sendKeys(mode);
    }

    void click(String id) {
        browser.findElement(By.id(id)).click();
    }

    /** Both clicks go to one spot, whatever is there by the second. */
    void doubleClick(String id) {
        new Actions(browser).doubleClick(browser.findElement(By.id(id))).perform();
    }

    /** Of the first match. */
    String text(String selector) {
        return (String)
                browser.executeScript("return document.querySelector(arguments[0])?.textContent ?? ''", selector);
    }

    List<String> texts(String selector) {
        var all = (List<?>) browser.executeScript(
                "return [...document.querySelectorAll(arguments[0])].map(match => match.textContent)", selector);
        return all.stream().map(String.class::cast).toList();
    }

    boolean shows(String selector) {
        return Boolean.TRUE.equals(
                browser.executeScript("return document.querySelector(arguments[0])?.checkVisibility()", selector));
    }

    String draft() {
        return (String) browser.executeScript("return document.getElementById('prompt').value");
    }

    String focus() {
        return (String) browser.executeScript("return document.activeElement.id");
    }

    /** Runs the body of an async function, in which {@code it} is that one of the page's modules. */
    Object withModule(String name, String body) {
        return browser.executeAsyncScript(
                "import(`${location.origin}/page/%s.js`).then(async it => {%s}).catch(String).then(arguments[0])"
                        .formatted(name, body));
    }

    void awaitText(String selector, String part) {
        awaitPattern(selector, Pattern.quote(part));
    }

    void awaitPattern(String selector, String pattern) {
        eventually(() -> assertThat(text(selector)).as(() -> text("body")).containsPattern(pattern));
    }

    void eventually(ThrowingRunnable assertions) {
        await().atMost(Service.PATIENCE).pollDelay(Duration.ZERO).untilAsserted(assertions);
    }
}
