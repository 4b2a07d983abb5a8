"""Keep the linear algebra to one thread."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from threadpoolctl import threadpool_limits

P = ParamSpec("P")
T = TypeVar("T")


def one_thread(function: Callable[P, T]) -> Callable[P, T]:
    """The matrices here are small: more threads spend their time waiting for each other."""

    @functools.wraps(function)
    def limited(*arguments: P.args, **named: P.kwargs) -> T:
        with threadpool_limits(1):
            return function(*arguments, **named)

    return limited
