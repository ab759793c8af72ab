"""Makes the table and the chart of docs/performance.md from a run of the scoreboard."""

import argparse
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

import matplotlib.pyplot as plt

ROOT = Path(__file__).parent.parent
LARGEST_RATIO, LOWEST_PEER_RATIO = 10.0, 0.9


@dataclass
class Group:
    name: str
    goal: float
    baseline: str
    ratios: dict[str, float] = field(default_factory=dict)

    def capped(self) -> list[float]:
        return [min(ratio, LARGEST_RATIO) for ratio in self.ratios.values()]

    def score(self) -> float:
        return geometric_mean(self.capped())

    def row(self) -> str:
        def bold_if(is_short: bool, ratio: float) -> str:
            return f"**{ratio:.2f}**" if is_short else f"{ratio:.2f}"

        slowest, ratio = min(self.ratios.items(), key=lambda item: item[1])
        is_peer = self.baseline == "peer"
        losses = f"{sum(ratio < 1 for ratio in self.ratios.values())} of {len(self.ratios)}" if is_peer else ""
        cells = [f"`{self.name}`", self.baseline, bold_if(self.score() < self.goal, self.score())]
        cells += [f"{median(self.ratios.values()):.2f}", f"{self.goal:g}", losses]
        cells += [f"`{slowest}`, {bold_if(is_peer and ratio < LOWEST_PEER_RATIO, ratio)}"]
        return f"| {' | '.join(cells)} |"


def read(results: Path) -> list[Group]:
    runs = {run["case"]: run for run in map(json.loads, results.read_text().splitlines()) if run["correct"]}
    groups: list[Group] = []
    for line in (ROOT / "benches/scoreboard.txt").read_text().splitlines():
        if heading := re.fullmatch(r"\[(.+)] goal=(.+) of=(.+)", line):
            groups.append(Group(heading[1], float(heading[2]), heading[3]))
        elif line and not line.startswith("#"):
            groups[-1].ratios[line] = runs[line][f"{groups[-1].baseline}_us"] / runs[line]["ours_us"]
    return groups


def draw(groups: list[Group], chart: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "omnimath"})
    figure, axes = plt.subplots(figsize=(8, 1.2 + 0.3 * len(groups)), layout="constrained")
    rows = range(len(groups))
    cases = [(ratio, row) for row in rows for ratio in groups[row].capped()]
    for label, colour, is_loss in [("a faster case", "tab:blue", False), ("a slower case", "tab:red", True)]:
        chosen = [case for case in cases if (case[0] < 1) == is_loss]
        axes.plot(*zip(*chosen, strict=True), "o", color=colour, alpha=0.5, markersize=5, label=label)
    axes.plot([group.score() for group in groups], rows, "D", color="black", markersize=5, label="score")
    axes.plot([group.goal for group in groups], rows, "|", color="tab:green", markersize=16, mew=2, label="goal")
    axes.axvline(1, color="grey", linewidth=1)
    axes.set_xscale("log")
    axes.set_xticks([0.5, 0.7, 1, 1.5, 2, 3, 5, 10], ["0.5", "0.7", "1", "1.5", "2", "3", "5", "≥10"])
    axes.minorticks_off()
    axes.set_yticks(rows, [group.name for group in groups])
    axes.invert_yaxis()
    axes.set_xlabel("NVIDIA's time over ours")
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(chart, metadata={"Date": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="what the benchmark's --json wrote")
    parser.add_argument("chart", type=Path, help="the picture to write")
    options = parser.parse_args()
    scored = read(options.results)
    draw([group for group in scored if group.baseline == "peer"], options.chart)
    print("| Group | Beside | Score | Median | Goal | Slower than the peer | The slowest case |")
    print("|---" * 7 + "|")
    print(*(group.row() for group in scored), sep="\n")
