"""Drives Baton with OpenAI's own client, which reads OPENAI_BASE_URL and OPENAI_API_KEY."""

from typing import Any, Literal

import openai
import pydantic

client = openai.OpenAI(max_retries=0)
model = client.models.list().data[0].id
question: list[Any] = [{"role": "user", "content": "What is the weather in Tromsø?"}]


class Forecast(pydantic.BaseModel):  # type: ignore[misc]
    """Bounded, so that even random weights come to an end."""

    city: str = pydantic.Field(max_length=12)
    unit: Literal["C", "F"]


def a_stream_adds_up_to_the_reply() -> None:
    request: dict[str, Any] = {
        "model": model,
        "messages": question,
        "temperature": 0,
        "max_tokens": 12,
    }
    whole = client.chat.completions.create(**request)
    chunks = list(
        client.chat.completions.create(
            **request, stream=True, stream_options={"include_usage": True}
        )
    )
    text = "".join(chunk.choices[0].delta.content or "" for chunk in chunks[:-1])
    assert text == whole.choices[0].message.content
    assert chunks[-1].usage.completion_tokens == whole.usage.completion_tokens


def a_schema_is_parsed() -> None:
    reply = client.chat.completions.parse(
        model=model, messages=question, response_format=Forecast
    )
    assert isinstance(reply.choices[0].message.parsed, Forecast)


def a_streamed_call_and_its_result() -> None:
    tools = [openai.pydantic_function_tool(Forecast)]
    with client.chat.completions.stream(
        model=model,
        messages=question,
        tools=tools,
        tool_choice="required",
        parallel_tool_calls=False,
    ) as stream:
        message = stream.get_final_completion().choices[0].message
    (call,) = message.tool_calls
    assert isinstance(call.function.parsed_arguments, Forecast)
    result = {"role": "tool", "tool_call_id": call.id, "content": "Sunny"}
    reply = client.chat.completions.create(
        model=model,
        messages=[*question, message, result],
        tools=tools,
        tool_choice="none",
        max_tokens=8,
    )
    assert reply.choices[0].message.content is not None


def text_completions_with_logprobs() -> None:
    reply = client.completions.create(
        model=model, prompt=["One", "Two"], n=2, max_tokens=3, logprobs=2
    )
    assert [choice.index for choice in reply.choices] == [0, 1, 2, 3]
    assert all(
        value <= 0
        for choice in reply.choices
        for value in choice.logprobs.token_logprobs
    )


def a_refusal_names_its_field() -> None:
    try:
        client.chat.completions.create(model=model, messages=question, temperature=3)
    except openai.BadRequestError as refusal:
        assert refusal.param == "temperature"
    else:
        raise AssertionError("a temperature of 3 was accepted")


for check in (
    a_stream_adds_up_to_the_reply,
    a_schema_is_parsed,
    a_streamed_call_and_its_result,
    text_completions_with_logprobs,
    a_refusal_names_its_field,
):
    check()
    print("ok:", check.__name__.replace("_", " "))
