"""Single operations at awkward shapes, each in M and in PyTorch.

`n` is a case's scale: it multiplies one axis, and so the work.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch_peer import gradient

WORDS = 5000  # whole inputs are drawn below this


@dataclass
class Case:
    name: str
    source: str
    peer: Callable[..., Any]


def product(name: str, a: str, b: str, equation: str) -> Case:
    return Case(name, f"A : [{a}] ⋄ B : [{b}] ⋄ C ← A +.×[k] B", lambda x, y: torch.einsum(equation, x, y))


def convolution(name: str, kernel: str, image: str, line: str, **options: int) -> Case:
    source = f"W : [{kernel}] ⋄ X : [batch=2×n, {image}] ⋄ Y : [batch, f, y, x] ← {line}"
    return Case(name, source, lambda w, x: F.conv2d(x, w[:, None] if w.ndim == 3 else w, **options))


def reduction(name: str, glyph: str, axes: str, peer: Callable[..., Any]) -> Case:
    dimensions = ["abc".index(axis) for axis in axes.split(",")]
    return Case(name, f"X : [a=24×n, b=130, c=257] ⋄ Y ← {glyph}/[{axes}] X", lambda x: peer(x, dimensions))


def transpose(name: str, axes: str, order: str, *permutation: int) -> Case:
    return Case(name, f"X : [{axes}] ⋄ Y : [{order}] ← X", lambda x: x.permute(*permutation).contiguous())


def element_wise(name: str, shift: int = 0) -> Case:
    function = getattr(torch, name)
    if shift:
        return Case(name, f"X : [a=65536×n] ⋄ Y ← {name} ({shift} + X)", lambda x: function(shift + x))
    return Case(name, f"X : [a=65536×n] ⋄ Y ← {name} X", function)


PADDED = "0 ⧉[row → y + ky − 1, col → x + kx − 1] X"
EMBEDDING = f"ids : [token=1024×n] int ⋄ E : [word={WORDS}, d=256]"

CASES = [
    product("matrix × vector", "i=256×n, k=2048", "k", "ik,k->i"),
    product("vector × matrix", "k=256×n", "k, j=2048", "k,kj->j"),
    product("dot product", "k=500000×n", "k", "k,k->"),
    product("Aᵀ × B", "k=700, i=130×n", "k, j=500", "ki,kj->ij"),
    product("A × Bᵀ", "i=130×n, k=700", "j=500, k", "ik,jk->ij"),
    product("Aᵀ × Bᵀ", "k=700, i=130×n", "j=500, k", "ki,jk->ij"),
    product("4 rows", "i=4, k=1024", "j=512×n, k", "ik,jk->ij"),
    product("16 rows", "i=16, k=1024", "k, j=512×n", "ik,kj->ij"),
    product("8 columns", "i=2048×n, k=256", "k, j=8", "ik,kj->ij"),
    product("8 terms", "i=256×n, k=8", "k, j=1024", "ik,kj->ij"),
    product("long inner axis", "i=48, k=10000×n", "k, j=40", "ik,kj->ij"),
    product("batch of 4×4", "b=10000×n, i=4, k=4", "b, k, j=4", "bik,bkj->bij"),
    product("batch of 33×33", "b=100×n, i=33, k=33", "b, k, j=33", "bik,bkj->bij"),
    convolution(
        "1×1 convolution",
        "f=128, c=96, ky=1, kx=1",
        "c, row=28, col=28",
        "W +.×[c,ky,kx] ⧉[row → y + ky, col → x + kx] X",
    ),
    convolution("padded 3×3", "f=96, c=80, ky=3, kx=3", "c, row=27, col=29", f"W +.×[c,ky,kx] {PADDED}", padding=1),
    convolution("depthwise", "f=96, ky=3, kx=3", "f, row=56, col=56", f"W +.×[ky,kx] {PADDED}", padding=1, groups=96),
    convolution(
        "strided 7×7",
        "f=64, c=3, ky=7, kx=7",
        "c, row=112, col=112",
        "W +.×[c,ky,kx] 0 ⧉[row → 2y + ky − 3, col → 2x + kx − 3] X",
        stride=2,
        padding=3,
    ),
    convolution(
        "dilated",
        "f=48, c=48, ky=3, kx=3",
        "c, row=40, col=40",
        "W +.×[c,ky,kx] ⧉[row → y + 2ky, col → x + 2kx] X",
        dilation=2,
    ),
    Case(
        "transposed convolution",
        """W : [f=64, c=32, ky=4, kx=4] ⋄ Y : [batch=2×n, f, y=16, x=16] ⋄ X : [batch, c, row=32, col=32] ← 0
        Z ← ∇X (total Y × W +.×[c,ky,kx] 0 ⧉[row → 2y + ky − 1, col → 2x + kx − 1] X)""",
        lambda w, y: F.conv_transpose2d(y, w, stride=2, padding=1),
    ),
    Case(
        "max pooling",
        """axis py = 2, px = 2 ⋄ X : [batch=2×n, c=64, row=56, col=56]
        Y ← ⌈/[py,px] ⧉[row → 2y + py, col → 2x + px] X""",
        lambda x: F.max_pool2d(x, 2),
    ),
    reduction("sum, outer axis", "+", "a", torch.sum),
    reduction("sum, middle axis", "+", "b", torch.sum),
    reduction("sum, inner axis", "+", "c", torch.sum),
    reduction("sum, both ends", "+", "a,c", torch.sum),
    reduction("sum, all axes", "+", "a,b,c", torch.sum),
    reduction("maximum, outer axis", "⌈", "a", torch.amax),
    reduction("maximum, inner axis", "⌈", "c", torch.amax),
    Case("argmax", "X : [a=512×n, b=1000] ⋄ Y ← argmax[b] X", lambda x: x.argmax(1)),
    Case("running sum, inner axis", "X : [a=128×n, b=1000] ⋄ Y ← +\\[b] X", lambda x: x.cumsum(1)),
    Case("running sum, outer axis", "X : [a=128×n, b=1000] ⋄ Y ← +\\[a] X", lambda x: x.cumsum(0)),
    Case("softmax, outer axis", "X : [a=1000, b=256×n] ⋄ Y ← softmax[a] X", lambda x: x.softmax(0)),
    Case("softmax of 10", "X : [a=20000×n, b=10] ⋄ Y ← softmax[b] X", lambda x: x.softmax(1)),
    *map(element_wise, ["tan", "asin", "acos", "atan", "sinh", "cosh", "log1p", "expm1", "erfc", "round"]),
    element_wise("lgamma", shift=1),
    element_wise("digamma", shift=1),
    Case("atan2", "Y : [a=65536×n] ⋄ X : [a] ⋄ A ← Y atan2 X", torch.atan2),
    transpose("transpose", "a=256×n, b=2048", "b, a", 1, 0),
    transpose("channels last", "a=2×n, c=64, y=56, x=56", "a, y, x, c", 0, 2, 3, 1),
    transpose("channels first", "a=4×n, y=224, x=224, c=3", "a, c, y, x", 0, 3, 1, 2),
    Case("embedding", f"{EMBEDDING} ⋄ Y ← E[word=ids]", F.embedding),
    Case(
        "embedding's gradient",
        f"{EMBEDDING} ⋄ dE ← ∇E total E[word=ids]²",
        gradient(lambda ids, table: F.embedding(ids, table).square().sum(), 1),
    ),
]
