"""Training and scoring on a bag file, on the CPU and on the GPU, in one run.

python benchmarks/devices.py --train FILE --test FILE [--encoder transformer] [--pretrained NAME]
"""

import argparse
import tempfile
import time
from pathlib import Path

import torch

import kgpop
from kgpop.bagfiles import metrics
from kgpop.bagfiles.model import BagModel
from kgpop.bagfiles.reading import read_rows
from kgpop.models.device import Device
from kgpop.settings import DEFAULT_ENCODER


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "test"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    parser.add_argument("--encoder", default="iksa")
    parser.add_argument("--pretrained", default=DEFAULT_ENCODER)
    args = parser.parse_args()
    print(f"{torch.cuda.get_device_name()} against {torch.get_num_threads()} threads, torch {torch.__version__}")
    rows = read_rows(args.test)
    for name in ("cuda", "cpu"):
        with tempfile.TemporaryDirectory() as folder:
            started = time.perf_counter()
            kgpop.train(args.train, folder, encoder=args.encoder, pretrained=args.pretrained, epochs=1, device=name)
            training, model = time.perf_counter() - started, BagModel.load(Path(folder))
        prepared, device = model.prepare(rows), Device.choose(name)
        model.score(model.prepare(rows[:1000]), device)  # loads the kernels
        started = time.perf_counter()
        scores = model.score(prepared, device)
        speed, auc = len(rows) / (time.perf_counter() - started), metrics.auc(scores, prepared.bags.labels)
        print(f"{device}: one epoch in {training:.1f} s; {speed:,.0f} sentences/s; AUC {auc:.3f}", flush=True)


if __name__ == "__main__":
    main()
