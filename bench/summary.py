"""Prints the results of a sample of the space as Markdown tables."""
from __future__ import annotations

import statistics
from typing import Callable

import axes
from axes import Case
from space import Result

# A case above this is listed as a loss.
LOSS = 1.1


def by_ranks(results: list[Result]) -> dict[str, list[Result]]:
    """Without idle threads: the peers' spin, and their ratios would swamp the others."""
    counted = [result for result in results if result.case.threads != "idle"]
    return {"2 ranks": [result for result in counted if result.case.ranks == 2],
            "3, 8 and 64 ranks": [result for result in counted if result.case.ranks > 2]}


def mean(results: list[Result]) -> str:
    return f"{statistics.geometric_mean(each.ratio for each in results):.2f}" if results else "-"


def show_means(title: str, results: list[Result], key: Callable[[Case], str]) -> None:
    print(f"\n| {title} | 2 ranks | more ranks |\n| --- | ---: | ---: |")
    for name in sorted({key(result.case) for result in results}):
        means = [mean([each for each in results
                       if key(each.case) == name and (each.case.ranks > 2) == more])
                 for more in (False, True)]
        print(f"| {name} | {' | '.join(means)} |")


def show(results: list[Result]) -> None:
    print("\n| | cases | geometric mean | median | worst |\n| --- |" + " ---: |" * 4)
    groups = by_ranks(results)
    for name, group in groups.items():
        if ratios := [result.ratio for result in group]:
            print(f"| {name} | {len(ratios)} | {mean(group)} | {statistics.median(ratios):.2f} "
                  f"| {max(ratios):.2f} |")
    counted = [result for group in groups.values() for result in group]
    show_means("family", counted, lambda case: case.call.family)
    show_means("form", counted, lambda case: case.form)
    show_means("threads", results, lambda case: axes.THREAD_NAMES[case.threads])
    print(f"\n| cases above {LOSS} | Chalk | ratio | behind |\n| --- | ---: | ---: | --- |")
    for result in sorted(results, key=lambda each: -each.ratio):
        if result.ratio > LOSS:
            print(f"| {result.case} | {result.nanoseconds / 1000:.2f} µs | {result.ratio:.2f} "
                  f"| {result.peer} |")
