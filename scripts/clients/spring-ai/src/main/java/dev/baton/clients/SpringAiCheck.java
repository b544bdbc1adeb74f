package dev.baton.clients;

import org.springframework.ai.chat.client.AdvisorParams;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Drives Baton with Spring AI's own configuration. Its types are enums, so that even random weights come to an end. */
@SpringBootApplication
public class SpringAiCheck {
    private static final String QUESTION = "What is the weather in Oslo?";

    enum Sky {
        CLEAR,
        CLOUDY
    }

    record Forecast(Sky sky, boolean windy) {}

    static class Station {
        /** Its result ends the exchange, since a required call would be required again. */
        @Tool(description = "Records the state of the sky", returnDirect = true)
        String note(Sky sky) {
            return "noted " + sky;
        }
    }

    public static void main(String[] args) {
        var application = new SpringApplication(SpringAiCheck.class);
        application.setWebApplicationType(WebApplicationType.NONE);
        try (var context = application.run(args)) {
            run(context.getBean(ChatClient.Builder.class).build());
        }
        // The HTTP client's idle threads would keep the JVM for another minute.
        System.exit(0);
    }

    private static void run(ChatClient chat) {
        var brief = OpenAiChatOptions.builder().temperature(0.0).maxTokens(12);
        String whole = chat.prompt(QUESTION).options(brief).call().content();
        String streamed = chat.prompt(QUESTION).options(brief).stream()
                .content()
                .reduce("", String::concat)
                .block();
        check("a stream adds up to the reply", !whole.isEmpty() && whole.equals(streamed));

        Forecast forecast = chat.prompt(QUESTION)
                .advisors(AdvisorParams.ENABLE_NATIVE_STRUCTURED_OUTPUT)
                .call()
                .entity(Forecast.class);
        check("a schema is parsed", forecast.sky() != null);

        var calling = OpenAiChatOptions.builder().toolChoice("required").parallelToolCalls(false);
        String called =
                chat.prompt(QUESTION).tools(new Station()).options(calling).call().content();
        check("a tool is called", called.contains("noted CL"));
        String calledInStream = chat.prompt(QUESTION).tools(new Station()).options(calling).stream()
                .content()
                .reduce("", String::concat)
                .block();
        check("a tool is called in a stream", calledInStream.contains("noted CL"));
    }

    private static void check(String behaviour, boolean holds) {
        if (!holds) {
            throw new AssertionError("Not so: " + behaviour);
        }
        System.out.println("ok: " + behaviour);
    }
}
