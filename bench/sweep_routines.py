"""Sorting, reductions in groups and linear algebra, each in M and in PyTorch. `n` is as in sweep_cases.py."""

from collections.abc import Callable
from typing import Any

import torch
from sweep_cases import WORDS, Case
from torch import Tensor
from torch_peer import gradient

LARGE, SMALL = "i=250×n, j=≢[i]", "b=2500×n, i=6, j=6"


def sorting(name: str, axes: str) -> list[Case]:
    return [
        Case(f"sort, {name}", f"X : [{axes}] ⋄ Y ← sort[a] X", lambda x: x.sort().values),
        Case(f"grade, {name}", f"X : [{axes}] ⋄ Y ← ⍋[a] X", lambda x: x.argsort(stable=True)),
        Case(f"top 8, {name}", f"X : [{axes}] ⋄ Y ← X[a = ⍒[a→k=8] X]", lambda x: x.topk(8).values),
    ]


def grouping(name: str, edges: str, rest: str) -> list[Case]:
    source = f"I : [edge={edges}] int ⋄ V : [edge{rest}] ⋄ axis node = {WORDS}"

    def greatest(index: Tensor, v: Tensor) -> Tensor:
        places = index.view(-1, *[1] * (v.ndim - 1)).expand_as(v)
        return v.new_zeros(WORDS, *v.shape[1:]).scatter_reduce_(0, places, v, "amax")

    return [
        Case(
            f"sums in groups, {name}",
            f"{source} ⋄ Y ← +/[edge → node=I] V",
            lambda index, v: v.new_zeros(WORDS, *v.shape[1:]).index_add_(0, index, v),
        ),
        Case(f"maxima in groups, {name}", f"{source} ⋄ Y ← 0 ⌈ (⌈/[edge → node=I] V)", greatest),
    ]


def linear_algebra(name: str, axes: str) -> list[Case]:
    """Each matrix gets a heavy diagonal first, on both sides."""

    def case(what: str, line: str, peer: Callable[[Tensor], Any], differentiates: bool = False) -> Case:
        source = f"X : [{axes}] ⋄ A ← X ∘.+ (≢[i] × (⍳[i] ∘.= ⍳[j])) ⋄ A : [{', '.join(kept)}] ← A ⋄ {line}"

        def whole(x: Tensor) -> Any:
            return peer(x + x.shape[-1] * torch.eye(x.shape[-1], dtype=x.dtype))

        if not differentiates:
            return Case(f"{what}, {name}", source, whole)
        return Case(f"∇ {what}, {name}", f"{source} ⋄ G ← ∇X total Y²", gradient(lambda x: whole(x).square().sum(), 1))

    def eigen(a: Tensor) -> Any:
        values, vectors = torch.linalg.eigh((a + a.mT) / 2)
        return values * vectors.square().sum(-2)

    kept = [axis.partition("=")[0] for axis in axes.split(", ")]
    operations: list[tuple[str, str, Callable[[Tensor], Any]]] = [
        ("solve", "Y ← A solve[i,j] (sin A[j=0])", lambda a: torch.linalg.solve(a, a[..., 0].sin())),
        ("cholesky", "Y ← cholesky[i,j] A", lambda a: torch.linalg.cholesky((a + a.mT) / 2)),
        ("logdet", "Y ← logdet[i,j] A", lambda a: torch.linalg.slogdet(a).logabsdet),
    ]
    cases = [case(*operation, differentiates) for operation in operations for differentiates in (False, True)]
    return [*cases, case("eigh", "(λ V) ← eigh[i,j] A ⋄ Y ← λ × +/[i] V²", eigen)]


ROUTINES = [
    *sorting("short rows", "b=2000×n, a=20"),
    *sorting("one long row", "a=50000×n"),
    *grouping("numbers", "50000×n", ""),
    *grouping("rows", "5000×n", ", d=64"),
    *linear_algebra("n = 1,000", LARGE),
    *linear_algebra("batch of 6×6", SMALL),
]
