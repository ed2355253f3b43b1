"""Plots the throughput table of the scaling benchmark. It needs matplotlib.

cargo bench --bench scaling | python benches/plot_scaling.py docs/scaling.svg
"""

import sys
from collections import defaultdict

import matplotlib.pyplot as plt


def main() -> None:
    rows: dict[str, dict[int, float]] = defaultdict(dict)
    for line in sys.stdin.read().split("\n\n")[0].splitlines()[1:]:
        name, threads, _, rate, _ = line.split()
        rows[name][int(threads)] = float(rate)

    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for name, rates in rows.items():
        style = "o--" if name == "locked_name" else "o-"
        axes.loglog(list(rates), list(rates.values()), style, label=name)
    counts = list(next(iter(rows.values())))
    axes.set_xticks(counts, [str(count) for count in counts])
    axes.set_xticks([], minor=True)
    axes.set(xlabel="threads", ylabel="million hits a second, all threads")
    figure.legend(loc="outside right upper")
    figure.savefig(sys.argv[1], metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
