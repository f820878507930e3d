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
from pathlib import Path

import psutil

KGPOP = str(Path(sys.executable).with_name("kgpop"))


def usage(process):
    """The bytes in use, and the CPU seconds so far of each live process."""
    memory, cpu = 0, {}
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            memory += each.memory_full_info().pss
            cpu[each.pid] = sum(each.cpu_times()[:2])
    return memory, cpu


def main():
    run = psutil.Popen([KGPOP, "run", *sys.argv[1:]], stderr=subprocess.PIPE, text=True)
    stage, since, seconds, peak, cpu, spent = "start", time.monotonic(), Counter(), Counter(), Counter(), {}

    def sample():
        with suppress(psutil.Error):
            while True:
                memory, now = usage(run)
                peak[stage] = max(peak[stage], memory)
                cpu[stage] += sum(total - spent.get(pid, 0) for pid, total in now.items())
                spent.update(now)
                time.sleep(2)

    threading.Thread(target=sample, daemon=True).start()
    for line in run.stderr:
        sys.stderr.write(line)
        if line.endswith(" ...\n"):
            seconds[stage] += time.monotonic() - since
            stage, since = line.removesuffix(" ...\n"), time.monotonic()
    seconds[stage] += time.monotonic() - since
    print("\n| stage | seconds | CPU seconds | peak GB |\n|---|---|---|---|")
    for name, took in seconds.items():
        print(f"| {name} | {took:.0f} | {cpu[name]:.0f} | {peak[name] / 1e9:.1f} |")
    print(f"| all | {seconds.total():.0f} | {cpu.total():.0f} | {max(peak.values()) / 1e9:.1f} |")
    sys.exit(run.wait())


if __name__ == "__main__":
    main()
