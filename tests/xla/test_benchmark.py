"""bench/gpu.py is run only where a GPU is to be had, so its way of calling M is tried here."""

import unittest
from pathlib import Path

import gpu
import jax_peer
from mc_case import MC, McCase

SMALL = ["softmax:batch=5,class=7", "mlp_train:step=3", "cnn_train:step=2,batch=3", "nearest:point=9,centre=4,d=3"]


class BenchmarkTest(McCase):
    def test_prepared_workloads_agree_with_their_twins(self):
        gpu.prepare(self.folder, SMALL, Path(MC))
        for name in SMALL:
            with self.subTest(name):
                workload = gpu.parse_workload(name, Path(MC))
                inputs = workload.inputs()
                ours = gpu.in_m((self.folder / f"{name}.mlir").read_text(), inputs)
                twin = gpu.in_jax(getattr(jax_peer, workload.name)(workload.sizes), inputs)
                self.assertLess(gpu.worst_error(gpu.answer(ours), gpu.answer(twin)), workload.tolerance)


if __name__ == "__main__":
    unittest.main()
