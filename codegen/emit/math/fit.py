#!/usr/bin/env python3
"""Fits the polynomials of the elementary functions, and prints coefficients.h. Needs mpmath.

codegen/emit/math/fit.py | clang-format-19 > codegen/emit/math/coefficients.h
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath as mp  # type: ignore

Real = Any
Function = Callable[[Real], Real]

mp.mp.dps = 100
F32_BITS, F64_BITS = 24, 53
POINTS = 80
ERF_STEP = mp.mpf(17) / 64  # fifteen steps reach the point where erf rounds to 1
ERF_PIECES, ERF_PIECE_TERMS = 16, 6


def rounded(value: Real, bits: int) -> Real:
    with mp.workprec(bits):
        return +value


def fit(function: Function, weight: Function, low: Real, high: Real, terms: int, bits: int) -> list[Real]:
    """Weighted least squares at Chebyshev points, which is within a fraction of a bit of minimax.

    Each coefficient is rounded in turn and the later ones are fitted again, to make up for it.
    """
    points = [(low + high + (high - low) * mp.cospi(mp.mpf(2 * k + 1) / (2 * POINTS))) / 2 for k in range(POINTS)]
    columns = [[weight(x) * x**power for x in points] for power in range(terms)]
    residuals = [weight(x) * function(x) for x in points]
    coefficients = []
    for power, column in enumerate(columns):
        rest = columns[power:]
        gram = mp.matrix([[mp.fdot(a, b) for a in rest] for b in rest])
        coefficient = rounded(mp.lu_solve(gram, [mp.fdot(a, residuals) for a in rest])[0], bits)
        residuals = [r - coefficient * c for r, c in zip(residuals, column, strict=True)]
        coefficients.append(coefficient)
    print(f"{terms} terms leave {float(max(map(abs, residuals)) * 2**bits):.3f} ulp", file=sys.stderr)
    return coefficients


@dataclass
class Polynomial:
    name: str
    meaning: str
    function: Function
    weight: Function  # turns the polynomial's error into the relative error of the result
    low: Real
    high: tuple[Real, Real]  # for f32 and f64, as are the terms
    terms: tuple[int, int]


def atanh_tail(z: Real) -> Real:
    return (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z


def sinc(z: Real) -> Real:
    return mp.sin(mp.sqrt(z)) / mp.sqrt(z)


def erf_ratio(z: Real) -> Real:
    return mp.erf(mp.sqrt(z)) / mp.sqrt(z)


def scaled_erfc(t: Real) -> Real:
    a = 3 * (1 + t) / (1 - t)
    return mp.erfc(a) * mp.exp(a**2) * (a + 3)


def odd_tail(function: Function) -> Function:
    """P, where function(x) = x + x³ P(x²)."""
    return lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z


def erfc_excess(t: Real) -> Real:
    a = 3 * (1 + t) / (1 - t)
    return mp.erfc(a) * mp.exp(a**2) * (1 + 2 * a) - 1


def lgamma_without_roots(t: Real) -> Real:
    y = 2 * (1 + t) / (1 - t)
    return mp.loggamma(y) / ((y - 1) * (y - 2))


def stirling_tail(z: Real) -> Real:
    x = 1 / mp.sqrt(z)
    return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)


def digamma_tail(z: Real) -> Real:
    y = 1 / mp.sqrt(z)
    return (mp.digamma(y + 0.5) - mp.log(y)) / z


# A rounded quotient may leave a remainder a little past the ideal range.
HALF_LN2 = mp.ln2 / 2 * mp.mpf("1.001")
OCTANT_SQUARED = (mp.pi / 4 * mp.mpf("1.02")) ** 2

POLYNOMIALS = [
    Polynomial(
        "kExp",
        "exp r = 1 + r + r² P(r), for |r| ≤ ½ log 2. Its degree is even, so it is positive everywhere",
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r: r**2 / mp.exp(r),
        -HALF_LN2,
        (HALF_LN2, HALF_LN2),
        (5, 11),
    ),
    Polynomial(
        "kHalfExpm1",
        "½ (exp 2h − 1) = h + h² P(h), for |h| ≤ ¼ log 2",
        lambda h: (mp.expm1(2 * h) / 2 - h) / h**2,
        lambda h: 2 * h**2 / mp.expm1(2 * h),
        -HALF_LN2 / 2,
        (HALF_LN2 / 2, HALF_LN2 / 2),
        (5, 10),
    ),
    Polynomial(
        "kAtanh",
        "2 atanh s = 2s + s³ P(s²), for |s| ≤ 1/5",
        atanh_tail,
        lambda z: z / 2,
        0,
        (mp.mpf(1) / 25, mp.mpf(1) / 25),
        (3, 7),
    ),
    Polynomial(
        "kWideAtanh",
        "The same, for |s| ≤ 1/3",
        atanh_tail,
        lambda z: z / 2,
        0,
        (mp.mpf(1) / 9, mp.mpf(1) / 9),
        (4, 10),
    ),
    Polynomial(
        "kSin",
        "sin r = r + r³ P(r²), for |r| ≤ π/4",
        lambda z: (sinc(z) - 1) / z,
        lambda z: z / sinc(z),
        0,
        (OCTANT_SQUARED, OCTANT_SQUARED),
        (3, 6),
    ),
    Polynomial(
        "kCos",
        "cos r = 1 + r² P(r²), for |r| ≤ π/4",
        lambda z: (mp.cos(mp.sqrt(z)) - 1) / z,
        lambda z: z / mp.cos(mp.sqrt(z)),
        0,
        (OCTANT_SQUARED, OCTANT_SQUARED),
        (4, 7),
    ),
    Polynomial(
        "kErf",
        "erf x = x + x P(x²), for |x| ≤ 1",
        lambda z: erf_ratio(z) - 1,
        lambda z: 1 / erf_ratio(z),
        0,
        (1, 1),
        (7, 12),
    ),
    Polynomial(
        "kLogErfc",
        "erf (1 + t) = 1 − exp P(t), for t from 0 to 3 (f32) or 5 (f64)",
        lambda t: mp.log(mp.erfc(1 + t)),
        lambda t: mp.erfc(1 + t),
        0,
        (3, 5),
        (7, 18),
    ),
    Polynomial(
        "kScaledErfc",
        "erfc a = exp(−a²) P(t) ÷ (a + 3), where t = (a − 3) ÷ (a + 3), for a from 0 to 10.5 (f32) or 27.5 (f64)",
        scaled_erfc,
        lambda t: 1 / scaled_erfc(t),
        -1,
        (mp.mpf("7.5") / mp.mpf("13.5"), mp.mpf("24.5") / mp.mpf("30.5")),
        (9, 22),
    ),
    Polynomial(
        "kErfcExcess",
        "erfc a = exp(−a²) (1 + P(t)) ÷ (1 + 2a), for the same t. An error in t hardly moves this one",
        erfc_excess,
        lambda t: 1 / (1 + erfc_excess(t)),
        -1,
        (mp.mpf("7.5") / mp.mpf("13.5"), mp.mpf("24.5") / mp.mpf("30.5")),
        (11, 23),
    ),
    Polynomial(
        "kSinh",
        "sinh r = r + r³ P(r²), for |r| ≤ ½ log 2",
        odd_tail(mp.sinh),
        lambda z: z,
        0,
        (HALF_LN2**2, HALF_LN2**2),
        (3, 5),
    ),
    Polynomial(
        "kCosh",
        "cosh r = 1 + r² P(r²), for |r| ≤ ½ log 2",
        lambda z: (mp.cosh(mp.sqrt(z)) - 1) / z,
        lambda z: z,
        0,
        (HALF_LN2**2, HALF_LN2**2),
        (3, 6),
    ),
    Polynomial("kAsin", "asin s = s + s³ P(s²), for |s| ≤ ½", odd_tail(mp.asin), lambda z: z, 0, (0.25, 0.25), (5, 12)),
    Polynomial("kAtan", "atan t = t + t³ P(t²), for |t| ≤ 1", odd_tail(mp.atan), lambda z: z, 0, (1, 1), (8, 20)),
    Polynomial(
        "kLgamma",
        "log Γ(y) = (y − 1) (y − 2) P(t), where t = (y − 2) ÷ (y + 2), for y from 1 to 4",
        lgamma_without_roots,
        lambda t: 1 / lgamma_without_roots(t),
        -mp.mpf(1) / 3,
        (mp.mpf(1) / 3, mp.mpf(1) / 3),
        (8, 19),
    ),
    Polynomial(
        "kStirling",
        "log Γ(x) = (x − ½) log x − x + ½ log 2π + P(1 ÷ x²) ÷ x, for x ≥ 4",
        stirling_tail,
        mp.sqrt,
        0,
        (mp.mpf(1) / 16, mp.mpf(1) / 16),
        (2, 7),
    ),
    Polynomial(
        "kDigamma",
        "ψ(y + ½) = log y + P(1 ÷ y²) ÷ y², for y ≥ 3½",
        digamma_tail,
        lambda z: z,
        0,
        (mp.mpf(4) / 49, mp.mpf(4) / 49),
        (3, 8),
    ),
]


def erf_piece(piece: int) -> list[Real]:
    centre, reach = piece * ERF_STEP, ERF_STEP / 2

    def weight(h: Real) -> Real:
        return 1 / mp.erf(centre + h)

    if piece == 0:  # with no constant term, so that small arguments keep their relative accuracy
        return [0, *fit(lambda h: mp.erf(h) / h, lambda h: h * weight(h), 0, reach, ERF_PIECE_TERMS - 1, F32_BITS)]
    return fit(lambda h: mp.erf(centre + h), weight, -reach, reach, ERF_PIECE_TERMS, F32_BITS)


def pieces_of(value: Real, widths: list[int]) -> list[Real]:
    pieces = []
    for bits in widths:
        pieces.append(rounded(value, bits))
        value -= pieces[-1]
    return pieces


def braces(values: list[Real], bits: int) -> str:
    return "{" + ", ".join(f"{float(v):.8e}" if bits == F32_BITS else repr(float(v)) for v in values) + "}"


def print_table(name: str, meaning: str, f32: list[Real], f64: list[Real]) -> None:
    print(f"// {meaning}.")
    print(f"inline const Table {name} = {{.f32 = {braces(f32, F32_BITS)}, .f64 = {braces(f64, F64_BITS)}}};\n")


def main() -> None:
    print("// Written by fit.py. Polynomials start with the constant term.\n#pragma once\n")
    print('#include <vector>\n\n#include "codegen/emit/math/lanes.h"\n\nnamespace rosetta::math {\n')
    for p in POLYNOMIALS:
        f32 = fit(p.function, p.weight, p.low, p.high[0], p.terms[0], F32_BITS)
        f64 = fit(p.function, p.weight, p.low, p.high[1], p.terms[1], F64_BITS)
        print_table(p.name, p.meaning, f32, f64)

    meaning = "log 2 as a sum. The first part is short, so that its product with an exponent is exact"
    print_table("kLn2", meaning, pieces_of(mp.ln2, [15, 24]), pieces_of(mp.ln2, [41, 53]))
    meaning = "π/2 as a sum. In f64, all but the last part have exact products with 21-bit numbers"
    print_table("kHalfPi", meaning, pieces_of(mp.pi / 2, [24] * 3), pieces_of(mp.pi / 2, [32, 32, 32, 53]))

    tail = fit(lambda z: (atanh_tail(z) - mp.mpf(2) / 3) / z, lambda z: z**2 / 2, 0, mp.mpf(1) / 25, 8, F64_BITS)
    print("// 2 atanh s = 2s + ⅔ s³ + s⁵ P(s²) to 64 bits, for |s| ≤ 1/5.")
    print(f"inline const Table kLongAtanh = {{.f64 = {braces(tail, F64_BITS)}}};\n")

    rows = zip(*map(erf_piece, range(ERF_PIECES)), strict=True)
    print("// In f32, erf (n × kErfStep + h) = Σ kErfPieces[k][n] hᵏ, for |h| up to half a step.")
    print(f"inline constexpr double kErfStep = {float(ERF_STEP)};")
    print("inline const std::vector<std::vector<float>> kErfPieces = {")
    print(", ".join(braces(list(row), F32_BITS) for row in rows) + "};\n\n}  // namespace rosetta::math")


if __name__ == "__main__":
    main()
