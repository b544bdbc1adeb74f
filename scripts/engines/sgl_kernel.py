"""Stands in for SGLang's compiled kernels in tests on a CPU. Any name imports, and calling it fails."""

from collections.abc import Callable
from typing import NoReturn


def __getattr__(name: str) -> Callable[..., NoReturn]:
    if name.startswith("__"):
        raise AttributeError(name)

    def missing(*_args: object, **_kwargs: object) -> NoReturn:
        raise NotImplementedError(
            f"sgl_kernel.{name} is not compiled for this processor"
        )

    return missing
