// The matrix product that the blocked algorithms spend their time in. An element's sum is the same wherever
// it falls in a tile.
#pragma once

#include "support/routines/large/matrix.h"

namespace rosetta::ROSETTA_LEVEL {

// A tile's sums take three quarters of x86-64's vector registers.
constexpr int kTileRows = 6;
constexpr int kTileVectors = kVectorBytes == 64 ? 4 : 2;

template <class T, int kVectors>
[[gnu::noinline]] void subtract_tile(Rows<T> c, const View<T>& a, const T* packed, Index rows, Index columns,
                                     Index depth) {
  const T* a_rows[kTileRows];
  Vector<T> sums[kTileRows][kVectors];
  ROSETTA_UNROLL
  for (int i = 0; i < kTileRows; ++i) {
    const Index row = lesser(rows - 1, i);
    a_rows[i] = a.from(row, 0).data;
    ROSETTA_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      sums[i][v] = Vector<T>{};
      __builtin_prefetch(c[row] + v * kLanes<T>);
    }
    __builtin_prefetch(c[row] + columns - 1);
  }
  const Index step = a.across;
  for (Index k = 0, offset = 0; k < depth; ++k, offset += step, packed += kTileVectors * kLanes<T>) {
    ROSETTA_UNROLL
    for (int i = 0; i < kTileRows; ++i) {
      ROSETTA_UNROLL
      for (int v = 0; v < kVectors; ++v) sums[i][v] += a_rows[i][offset] * load(packed + v * kLanes<T>);
    }
  }
  ROSETTA_UNROLL
  for (int i = 0; i < kTileRows; ++i) {
    if (i >= rows) break;
    ROSETTA_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      T* at = c[i] + v * kLanes<T>;
      const Index lanes = v + 1 < kVectors ? kLanes<T> : columns - v * kLanes<T>;
      store_some(at, load_some(at, lanes) - sums[i][v], lanes);
    }
  }
}

template <class T, int kVectors = kTileVectors>
void subtract_narrowest_tile(Rows<T> c, const View<T>& a, const T* packed, Index rows, Index columns,
                             Index depth) {
  if constexpr (kVectors > 1) {
    if (columns <= (kVectors - 1) * kLanes<T>) {
      return subtract_narrowest_tile<T, kVectors - 1>(c, a, packed, rows, columns, depth);
    }
  }
  subtract_tile<T, kVectors>(c, a, packed, rows, columns, depth);
}

// Takes A B from C, which has at most kBlock columns. Either B's rows or its columns are contiguous.
template <class T>
[[gnu::noinline]] void subtract_product(Rows<T> c, View<T> a, View<T> b, Index rows, Index columns,
                                        Index depth, Memory scratch) {
  constexpr Index kWidth = kTileVectors * kLanes<T>;
  T* packed = scratch.take<T>(0);
  for (Index k = 0; k < depth; k += kProductDepth) {
    const Index some = lesser(depth - k, kProductDepth);
    for (Index j = 0; j < columns; j += kWidth) {
      const Rows<T> panel = {packed + j * some, kWidth};
      const Index width = lesser(columns - j, kWidth);
      if (b.across != 1) {
        if (width % kLanes<T> != 0) clear(panel, some, kWidth);
        copy_transposed(b.from(k, j).transposed(), width, some, panel);
        continue;
      }
      for (Index i = 0; i < some; ++i) {
        const T* row = b.from(k + i, j).data;
        for (Index v = 0; v < width; v += kLanes<T>) store(panel[i] + v, load_some(row + v, width - v));
      }
    }
    for (Index i = 0; i < rows; i += kTileRows) {
      for (Index j = 0; j < columns; j += kWidth) {
        subtract_narrowest_tile(c.from(i, j), a.from(i, k), packed + j * some, rows - i,
                                lesser(columns - j, kWidth), some);
      }
    }
  }
}

}  // namespace rosetta::ROSETTA_LEVEL
