#!/usr/bin/env python3
"""Compares an imported GGUF, served by llama-server, with its original in transformers.

Usage: compare-import.py OWNER/REPO LLAMA_SERVER_URL    (needs torch and transformers)
"""

import json
import sys
import urllib.request
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

QUESTIONS = [
    "What is the capital of France?",
    "Write a Python function that reverses a string.",
    "Why is the sky blue? Answer in 2 or 3 sentences.",
    "Translate «café crème, 12345.67 €» and 世界 into English.\n\n\tThanks!",
]
STEPS = 40


def post(url: str, body: dict[str, Any]) -> Any:
    request = urllib.request.Request(url, json.dumps(body).encode())
    with urllib.request.urlopen(request, timeout=300) as response:
        return json.load(response)


def main(repository: str, server: str) -> None:
    tokenizer = AutoTokenizer.from_pretrained(repository)
    model = AutoModelForCausalLM.from_pretrained(repository, dtype=torch.float32)
    same_ids = 0
    same_best: list[bool] = []
    errors: list[float] = []
    for question in QUESTIONS:
        text = tokenizer.apply_chat_template(
            [{"role": "user", "content": question}],
            tokenize=False,
            add_generation_prompt=True,
        )
        prompt = tokenizer.encode(text)
        same_ids += post(f"{server}/tokenize", {"content": text})["tokens"] == prompt
        steps = post(
            f"{server}/completion",
            {"prompt": prompt, "temperature": 0, "n_predict": STEPS, "n_probs": 1},
        )["completion_probabilities"]
        answer = [step["id"] for step in steps]
        with torch.no_grad():
            logits = model(torch.tensor([prompt + answer])).logits[0, len(prompt) - 1 :]
        for step, expected in zip(steps, logits.log_softmax(-1), strict=False):
            same_best.append(int(expected.argmax()) == step["id"])
            errors.append(abs(float(expected[step["id"]]) - step["logprob"]))
    print(f"prompts with the same token ids: {same_ids} of {len(QUESTIONS)}")
    print(f"steps with the same best token: {sum(same_best)} of {len(same_best)}")
    print(f"mean log-probability error: {sum(errors) / len(errors):.4f}")
    print(f"largest log-probability error: {max(errors):.4f}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2])
