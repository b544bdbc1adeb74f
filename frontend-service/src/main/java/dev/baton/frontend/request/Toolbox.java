package dev.baton.frontend.request;

import dev.baton.frontend.error.ApiException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The tools that a request offers.
 *
 * @param offered all that the model is shown
 * @param callable those that it may call: none, the one that {@code tool_choice} names, or all
 * @param required it must call one
 * @param parallel it may call several
 */
public record Toolbox(List<Tool> offered, List<Tool> callable, boolean required, boolean parallel) {
    private static final Pattern NAME = Pattern.compile("[\\w.:/-]{1,128}", Pattern.UNICODE_CHARACTER_CLASS);

    /**
     * One function.
     *
     * @param param the path of its entry in the request
     * @param definition that entry, for the template
     */
    public record Tool(String param, String name, JsonNode definition) {}

    static Toolbox read(Field body) {
        var tools = new ArrayList<Tool>();
        for (Field entry : body.get("tools").items(Limits.TOOLS)) {
            Tool tool = tool(entry);
            if (tools.stream().anyMatch(earlier -> earlier.name().equals(tool.name()))) {
                throw entry.get("function").get("name").invalid("repeats the name " + ApiException.quote(tool.name()));
            }
            tools.add(tool);
        }
        boolean parallel = body.get("parallel_tool_calls").flag(true);
        Field choice = body.get("tool_choice");
        if (choice.node().isObject()) {
            return new Toolbox(tools, List.of(named(choice, tools)), true, false);
        }
        String mode = choice.present() ? choice.oneOf("none", "auto", "required") : "auto";
        if (mode.equals("required") && tools.isEmpty()) {
            throw choice.invalid("requires a call, but there are no tools");
        }
        return new Toolbox(tools, mode.equals("none") ? List.of() : tools, mode.equals("required"), parallel);
    }

    /** The {@code function} of a tool, a call or a choice, whose type may be left out. */
    static Field function(Field entry) {
        String type = entry.get("type").optionalString();
        if (type != null && !type.equals("function")) {
            throw ApiException.unsupported(
                    entry.get("type").path(), "is " + ApiException.quote(type) + ", and only function is supported");
        }
        return entry.get("function");
    }

    private static Tool tool(Field entry) {
        Field function = function(entry);
        String name = function.get("name").string();
        if (!NAME.matcher(name).matches()) {
            throw function.get("name").invalid("must be 1 to 128 letters, digits or any of _ - . : /");
        }
        if (function.get("description").present()) {
            function.get("description").string();
        }
        function.get("strict").flag(false);
        if (function.get("parameters").present()) {
            function.get("parameters").schema();
        }
        // Null means absent, but a template would show it to the model.
        ((ObjectNode) function.object()).removeNulls();
        return new Tool(
                entry.path(),
                name,
                ((ObjectNode) entry.object()).put("type", "function").removeNulls());
    }

    private static Tool named(Field choice, List<Tool> tools) {
        Field field = function(choice).get("name");
        String name = field.string();
        return tools.stream()
                .filter(tool -> tool.name().equals(name))
                .findFirst()
                .orElseThrow(() -> field.invalid("names " + ApiException.quote(name) + ", which is not among tools"));
    }
}
