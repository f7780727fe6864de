"""Run a learner's answer through an exercise's check, and report in words."""

import inspect
import re
import sys
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from functools import wraps
from importlib import import_module
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import issparse

# An exercise's number starts with its lesson's: "3.1" is in lesson03, and "K.1" in an elective.
LESSONS = {str(number): f"lesson{number:02}" for number in range(10)} | {
    "P": "pytorch_appendix",
    "Y": "your_own_graph",
    "G": "graph_classification",
    "K": "knowledge_graphs",
    "A": "attention",
    "S": "scaling_up",
    "R": "recommenders",
    "T": "transformers",
}
Check = Callable[[Any], str | None]


class Mistake(Exception):
    """What is wrong with an answer, in words that do not give the answer away."""


class Verdict(NamedTuple):
    """The outcome of one check."""

    status: Literal["passed", "not attempted yet", "not yet", "your code raised an error"]
    message: str = ""


@dataclass(frozen=True)
class Exercise:
    """A solution, which the lesson shows, and the check that it passes."""

    solution: Any
    check: Check


_EXERCISES: dict[str, Exercise] = {}
_PASSED: dict[str, bool] = {}


def exercise(number: str, solution: Any) -> Callable[[Check], Check]:
    """Register the decorated check. It raises :class:`Mistake`, or may return a remark."""

    def register(check: Check) -> Check:
        _EXERCISES[number] = Exercise(solution, check)
        return check

    return register


def exercises_of(lesson: int | str) -> dict[str, Exercise]:
    """A lesson's exercises, by number."""
    if str(lesson) not in LESSONS:
        raise ValueError(f"There is no lesson {lesson!r}. Choose from {', '.join(LESSONS)}.")
    import_module(f"course_lib.exercises.{LESSONS[str(lesson)]}")
    return {n: found for n, found in _EXERCISES.items() if n.startswith(f"{lesson}.")}


def find(number: str) -> Exercise:
    """The exercise with this number."""
    exercises = exercises_of(number.partition(".")[0])
    if number not in exercises:
        raise ValueError(f"There is no exercise {number}. The lesson has {', '.join(exercises)}.")
    return exercises[number]


def grade(number: str, answer: Any) -> Verdict:
    """Check an answer, without printing or recording anything."""
    check, calls = find(number).check, deque[str](maxlen=1)
    if answer is ...:
        return Verdict("not attempted yet")
    try:
        return Verdict("passed", check(_watched(answer, calls)) or "")
    except Mistake as mistake:
        return Verdict("not yet", "\n".join([str(mistake), *calls]))
    except Exception as error:
        lines, summary = _learners_lines(error, answer), f"{type(error).__name__}: {error}"
        if type(error) is NotImplementedError and "raise NotImplemented" in "".join(lines[-1:]):
            return Verdict("not attempted yet")
        if lines:
            return Verdict("your code raised an error", "\n".join([*lines, summary, *calls]))
        advice = "The check cannot use this answer. Compare its form with what the exercise asks."
        return Verdict("not yet", "\n".join([advice, summary, *calls]))


def _watched(answer: Any, calls: deque[str]) -> Any:
    """Wrap a function so that it notes its arguments, and a verdict can show the failing input."""
    if not inspect.isfunction(answer):
        return answer

    @wraps(answer)
    def watched(*values: Any, **named: Any) -> Any:
        given = inspect.signature(answer).bind(*values, **named).arguments
        shown = ", ".join(f"{name}={_brief(value)}" for name, value in given.items())
        calls.append(f"The last call was {answer.__name__}({shown}).")
        return answer(*values, **named)

    return watched


def _brief(value: Any) -> str:
    """A small value in full, and a large one by its kind and size."""
    if shape := tuple(getattr(value, "shape", ())):
        if np.prod(shape) > 36 or not hasattr(value, "tolist") or isinstance(value, pd.Series):
            return f"<{type(value).__name__} of shape {shape}>"
        return re.sub(r"(\.\d{3})\d+", r"\1", str(value.tolist()))
    text = repr(value.item() if isinstance(value, np.generic) else value)
    return (
        text
        if len(text) < 200 and not re.search(" at 0x|\n", text)
        else f"<{type(value).__name__}>"
    )


def check(number: str, answer: Any) -> None:
    """Check your answer to an exercise, and say how it went (lesson 00).

    Parameters
    ----------
    number : str
        The exercise's, such as ``"3.1"``.
    answer : function, class or value
        Whichever the exercise asks for.

    Examples
    --------
    >>> cl.check("0.2", 10)
    ✓ Exercise 0.2: passed.
    """
    status, message = grade(str(number), answer)
    _PASSED[str(number)] = status == "passed"
    mark = {"passed": "✓", "not attempted yet": "○"}.get(status, "✗")
    print(f"{mark} Exercise {number}: {status}.\n{message}".strip())


def progress(lesson: int | str) -> None:
    """Say how many of a lesson's exercises you have passed since the kernel started (lesson 00).

    Parameters
    ----------
    lesson : int or str
        A lesson's number, or the letter that an elective's exercises start with.

    Examples
    --------
    >>> cl.progress(0)  # doctest: +ELLIPSIS
    You have passed ... of 2 exercises. ...
    """
    numbers = sorted(exercises_of(lesson))
    left = [number for number in numbers if not _PASSED.get(number)]
    closing = f"Still open: {', '.join(left)}." if left else "Well done."
    print(f"You have passed {len(numbers) - len(left)} of {len(numbers)} exercises. {closing}")


def as_array(result: Any, shape: tuple[int, ...] | None = None, counted: Any = True) -> np.ndarray:
    """A learner's list, set, array, table, sparse matrix or tensor, as a dense array of floats.

    Entries must be finite. Those outside the mask ``counted`` may hold anything, and become 0.
    """
    if result is None:
        raise Mistake("Your function returned None. Is a `return` missing?")
    if issparse(result):
        result = result.toarray()
    elif isinstance(result, Set | Iterator):
        result = list(result)
    elif hasattr(result, "detach"):
        result = result.detach().to_dense().numpy()
    array = np.asarray(result, float)
    if shape == () != array.shape:
        raise Mistake("This calls for a single number, and not a list or an array.")
    if shape is not None and array.shape != shape:
        raise Mistake(f"The result has shape {array.shape}, and this input calls for {shape}.")
    if not np.isfinite(array := np.where(counted, array, 0)).all():
        raise Mistake("The result holds NaN or infinity. Do you divide by a count that can be 0?")
    return array


def require_score(metric: str, score: float, target: float, advice: str = "") -> str:
    """The remark for a score that reaches ``target``. It is judged as it is shown, to three places."""
    remark = f"{metric} is {score:.3f}."
    if not round(float(score), 3) >= target:
        raise Mistake(f"{remark} Reach {target:.3f}. {advice}".strip())
    return remark


def close(first: Any, second: Any, tolerance: float = 1e-5) -> bool:
    """Whether two arrays have the same shape and, but for rounding, the same values."""
    same_shape = np.shape(first) == np.shape(second)
    return same_shape and bool(np.allclose(first, second, rtol=tolerance, atol=tolerance))


def _learners_lines(error: Exception, answer: Any) -> list[str]:
    """The lines of the traceback that lie in the learner's notebook."""
    home = getattr(answer, "__module__", "__main__")
    frames = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == home
    ]
    summary = traceback.StackSummary.extract(iter(frames[-3:]))
    return [f"In {frame.name}, line {frame.lineno}:\n    {frame.line}" for frame in summary]


def refuse_library(call: Callable[[], Any], name: str, advice: str) -> None:
    """Refuse an answer if ``call()`` runs a function whose full name begins with ``name``."""
    ran, before = set(), sys.getprofile()
    sys.setprofile(lambda at, *_: ran.add(f"{at.f_globals.get('__name__')}.{at.f_code.co_name}"))
    try:
        call()
    finally:
        sys.setprofile(before)
    if any(function.startswith(name) for function in ran):
        raise Mistake(advice)
