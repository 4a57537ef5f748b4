"""A base for tests of the examples that Python drives, on small made-up models in the published layouts."""

import importlib.util
import json
import os
import subprocess
import sys
from unittest import mock

import numpy as np
from mc_case import MC, ROOT, McCase

EXAMPLES = ROOT / "examples"
sys.path.insert(0, str(ROOT / "python"))


def softmax(scores):
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def special_tokens(vocabulary, *names):
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
    return [{"id": vocabulary[name], "content": name, **flags} for name in names]


class ScriptCase(McCase):
    """The test's folder is the model's."""

    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(0)
        self.cache = self.folder / "cache"
        environment = {"ROSETTA_MC": str(MC), "ROSETTA_M_CACHE": str(self.cache), "PYTHONPATH": str(ROOT / "python")}
        self.enterContext(mock.patch.dict(os.environ, environment))

    def write_json(self, name, value):
        self.write(name, json.dumps(value))

    def module(self, script):
        spec = importlib.util.spec_from_file_location("example", EXAMPLES / script)
        module = importlib.util.module_from_spec(spec)
        with mock.patch("sys.dont_write_bytecode", True):
            spec.loader.exec_module(module)
        return module

    def shell(self, *command, status=0, **options):
        command = list(map(str, command))
        run = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", timeout=600, **options)
        self.assertEqual(run.returncode, status, run.stderr)
        return run

    def script(self, script, *arguments, **options):
        return self.shell(sys.executable, EXAMPLES / script, *arguments, **options)

    def assert_one_library(self):
        self.assertEqual(len(list(self.cache.glob("*.so"))), 1)
