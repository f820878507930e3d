"""Each stage's time and peak memory in one `kgpop run`.

    python benchmarks/stages.py --corpus ... --kb ... --workspace DIR

The arguments go to `kgpop run`. Memory is the proportional set size of all its processes, Prefect's server included.
"""

import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

KGPOP = str(Path(sys.executable).with_name("kgpop"))


def usage(process, field):
    """The bytes of "rss" or "pss" in use, and the CPU seconds so far of each live process."""
    memory, cpu = 0, {}
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            memory += getattr(each.memory_full_info() if field == "pss" else each.memory_info(), field)
            cpu[each.pid] = sum(each.cpu_times()[:2])
    return memory, cpu


@dataclass
class Costs:
    """Each by stage."""

    seconds: Counter = field(default_factory=Counter)
    cpu: Counter = field(default_factory=Counter)
    memory: Counter = field(default_factory=Counter)

    @property
    def wall(self):
        return self.seconds.total()

    @property
    def peak(self):
        return max(self.memory.values())

    def __str__(self):
        rows = [(name, took, self.cpu[name], self.memory[name]) for name, took in self.seconds.items()]
        rows.append(("all", self.wall, self.cpu.total(), self.peak))
        lines = (f"| {name} | {took:.0f} | {cpu:.0f} | {memory / 1e9:.1f} |" for name, took, cpu, memory in rows)
        return "\n".join(["| stage | seconds | CPU seconds | peak GB |", "|---|---|---|---|", *lines])


def measure(arguments):
    run = psutil.Popen([KGPOP, "run", *arguments], stdout=sys.stderr, stderr=subprocess.PIPE, text=True)
    stage, since, costs, spent, resident = "start", time.monotonic(), Costs(), {}, Counter()

    def sample():
        with suppress(psutil.Error):
            while True:
                memory, now = usage(run, "rss")
                if memory > 1.01 * resident[stage]:  # reading the PSS every time would take 3% of a core from the run
                    resident[stage] = memory
                    costs.memory[stage] = max(costs.memory[stage], usage(run, "pss")[0])
                costs.cpu[stage] += sum(total - spent.get(pid, 0) for pid, total in now.items())
                spent.update(now)
                time.sleep(3)

    threading.Thread(target=sample, daemon=True).start()
    for line in run.stderr:
        sys.stderr.write(line)
        if line.endswith(" ...\n"):
            costs.seconds[stage] += time.monotonic() - since
            stage, since = line.removesuffix(" ...\n"), time.monotonic()
    costs.seconds[stage] += time.monotonic() - since
    if run.wait():
        sys.exit(f"The run failed.\n\n{costs}")
    return costs


if __name__ == "__main__":
    print(measure(sys.argv[1:]))
