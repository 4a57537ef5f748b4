// The symmetric eigenproblem: make the matrix tridiagonal, solve that, and reflect its vectors back.
#pragma once

#include "support/routines/large/divide_and_conquer.h"
#include "support/routines/large/tridiagonal.h"

namespace rosetta::ROSETTA_LEVEL {

// Makes each column positive where it is first largest in size.
template <class T>
void choose_signs(Rows<T> x, Index rows, Index columns) {
  for (Index j = 0; j < columns; j += kLanes<T>) {
    Vector<T> peak = {};
    for (Index i = 0; i < rows; ++i) {
      const Vector<T> own = load_some(x[i] + j, columns - j);
      peak = magnitude(own) > magnitude(peak) ? own : peak;
    }
    for (Index i = 0; i < rows; ++i) {
      const Vector<T> own = load_some(x[i] + j, columns - j);
      store_some(x[i] + j, peak < 0 ? 0 - own : own + 0, columns - j);
    }
  }
}

template <class T>
void eigen(const Crew& crew, Memory memory, Rows<T> a, Index n, Rows<T> result) {
  for (Index i = 0; i < n; ++i) result[0][i] = largest_size(a[i], n);
  const T largest = largest_size(result[0], n);
  if (!(largest <= kGreatest<T>)) {
    for (Index i = 0; i <= n; ++i) change(result[i], n, [](Vector<T>) { return splat(kNaN<T>); });
    return;
  }
  const T power = power_below<T>(largest);
  const Index stride = padded(n);
  const Tridiagonal<T> t = {{memory.take<T>((n + kPassRows) * stride), stride},
                            memory.take<T>(stride),
                            memory.take<T>(stride),
                            memory.take<T>(stride)};
  clear(t.rows.from(n, 0), kPassRows, stride);
  clear<T>({t.diagonal, 0}, 1, stride);
  t.weights[0] = 0;
  crew.run_pieces(n, kBlock, [&](Index first, Index count, Memory) {
    for (Index i = first; i < first + count; ++i) {
      copy(a.from(i, 0), 1, i + 1, t.rows.from(i, 0));
      change(t.rows[i], i + 1, [inverse = 1 / power](Vector<T> x) { return x * inverse * kWorkingSize<T>; });
      t.diagonal[i] = t.rows[i][i];
      clear(t.rows.from(i, i), 1, stride - i);
    }
  });
  make_tridiagonal(crew, memory, t, n);
  const Reflections<T> reflections(crew, memory, t, n);

  const Rows<T> vectors = result.from(1, 0);
  DivideAndConquer<T> solver(memory, n, vectors);
  solver.solve(crew, t.diagonal, t.beside);
  crew.run_pieces(n, kBlock, [&](Index first, Index count, Memory scratch) {
    const Rows<T> sorted = solver.spare().from(first, 0);
    for (Index j = 0; j < count; ++j) {
      result[0][first + j] = T(solver.value(first + j) / kWorkingSize<T> * power);
      copy<T>({solver.vector(first + j), 0}, 1, n, sorted.from(j, 0));
    }
    const Rows<T> x = vectors.from(0, first);
    copy_transposed(sorted.view(), count, n, x);
    reflections.apply(x, count, scratch);
    choose_signs(x, n, count);
  });
}

}  // namespace rosetta::ROSETTA_LEVEL
