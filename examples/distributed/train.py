"""Trains network.m with PyTorch's DistributedDataParallel. Any number of processes ends with the same weights.

torchrun --nproc_per_node=2 --master_addr=127.0.0.1 train.py weights.npz
python3 train.py weights.npz
"""

import os
import sys
from pathlib import Path

import numpy as np
import rosetta_m as m
import torch
import torch.distributed as dist

STEPS, BATCH, FEATURES, HIDDEN, CLASSES = 100, 96, 8, 16, 3


def main(destination: str) -> None:
    distributed = "RANK" in os.environ
    if distributed:
        dist.init_process_group("gloo")
    rank, processes = (dist.get_rank(), dist.get_world_size()) if distributed else (0, 1)
    if BATCH % processes:
        sys.exit(f"{processes} processes cannot share a batch of {BATCH} evenly")

    # Every process makes the same batches, and takes its share of each.
    random = np.random.default_rng(0)
    centres = random.normal(size=(CLASSES, FEATURES))
    network = m.torch.Module(
        m.load(Path(__file__).with_name("network.m")),
        W1=0.3 * random.normal(size=(FEATURES, HIDDEN)),
        b1=np.zeros(HIDDEN),
        W2=0.3 * random.normal(size=(HIDDEN, CLASSES)),
    )
    model = torch.nn.parallel.DistributedDataParallel(network) if distributed else network
    optimiser = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)

    for step in range(1, STEPS + 1):
        labels = random.integers(CLASSES, size=BATCH)
        examples = centres[labels] + 0.5 * random.normal(size=(BATCH, FEATURES))
        loss = model(X=examples[rank::processes], Label=labels[rank::processes])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        if rank == 0 and (step == 1 or step % 25 == 0):
            print(f"step {step}: loss {loss.item():.4f}")

    if rank == 0:
        np.savez(destination, **{name: weights.numpy() for name, weights in network.state_dict().items()})
    if distributed:
        dist.destroy_process_group()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
