// The eigenproblem of a tridiagonal matrix, by Cuppen's method. The matrix is two smaller ones and a term of
// rank one, so the eigenvectors of those, times the eigenvectors of a secular problem, are its own.
// Eigenvalues are kept in double precision.
#pragma once

#include "support/routines/large/product.h"
#include "support/routines/large/secular.h"
#include "support/routines/reflection.h"

namespace rosetta::ROSETTA_LEVEL {

template <class T>
class DivideAndConquer {
 public:
  // `spare` is an n by n matrix to work in.
  DivideAndConquer(Memory memory, Index n, Rows<T> spare) : n_(n), mixtures_(spare) {
    vectors_ = {memory.take<T>(n * padded(n)), padded(n)};
    kept_vectors_ = {memory.take<T>(n * padded(n)), padded(n)};
    double** reals[] = {&values_, &z_, &poles_, &kept_z_, &origins_, &offsets_};
    for (double** list : reals) *list = memory.take<double>(n);
    Index** wholes[] = {&order_, &merged_, &kept_, &halves_};
    for (Index** list : wholes) *list = memory.take<Index>(n);
  }

  void solve(const Crew& crew, const T* diagonal, const T* beside) {
    crew.run_pieces(n_, kBlock, [&](Index first, Index count, Memory) {
      clear(vectors_.from(first, 0), count, n_);
      for (Index i = first; i < first + count; ++i) {
        vectors_[i][i] = 1;
        order_[i] = i;
        values_[i] = diagonal[i];
        if (i > 0) values_[i] -= magnitude(beside[i - 1]);
        if (i + 1 < n_) values_[i] -= magnitude(beside[i]);
      }
    });
    Index parts = 1;
    while (2 * parts < n_) parts *= 2;
    for (; parts > 0; parts /= 2) {
      const auto join_part = [&](const Crew& joiners, Index part) {
        const Block block = {n_ * part / parts, n_ * (2 * part + 1) / (2 * parts), n_ * (part + 1) / parts};
        if (block.first < block.middle && block.middle < block.end)
          join(joiners, block, beside[block.middle - 1]);
      };
      if (parts >= crew.threads || n_ / parts < 2 * kBlock) {
        crew.run(parts, [&](Index part, Memory scratch) { join_part(crew.alone(scratch), part); });
      } else {
        for (Index part = 0; part < parts && !crew.interrupted(); ++part) join_part(crew, part);
      }
    }
  }

  // In rising order.
  [[nodiscard]] double value(Index j) const { return values_[order_[j]]; }
  [[nodiscard]] T* vector(Index j) const { return vectors_[order_[j]]; }

  // An n by n matrix that is free once the problem is solved.
  [[nodiscard]] Rows<T> spare() const { return kept_vectors_; }

 private:
  // A block uses the same range of each list, and of each matrix's rows and columns.
  struct Block {
    Index first;
    Index middle;
    Index end;
  };

  // Where a vector may be other than zero. A deflated one is an eigenvector of the whole block already.
  enum Halves : Index { kFirstHalf, kBothHalves, kSecondHalf, kDeflated };

  void join(const Crew& crew, Block block, double link) {
    const auto [first, middle, end] = block;
    double largest = 2 * magnitude(link);
    for (Index i = first; i < end; ++i) {
      z_[i] = square_root(0.5) *
              (i < middle ? vectors_[i][middle - 1] : (link < 0 ? -1 : 1) * vectors_[i][middle]);
      halves_[i] = i < middle ? kFirstHalf : kSecondHalf;
      largest = greater(largest, magnitude(values_[i]));
    }
    merge_orders(order_ + first, middle - first, order_ + middle, end - middle, merged_ + first);
    const double rho = 2 * magnitude(link);
    const Index count = deflate(block, rho, kEpsilon<T> * largest);

    const double unit = power_below<double>(largest);
    const Secular secular = {count,           rho / unit,       poles_ + first,
                             kept_z_ + first, origins_ + first, offsets_ + first};
    for (Index i = 0; i < count; ++i) {
      secular.poles[i] = values_[kept_[first + i]] / unit;
      secular.z[i] = z_[kept_[first + i]];
    }
    crew.run_pieces(count, kBlock, [&](Index from, Index some, Memory) {
      for (Index j = from; j < from + some; ++j)
        secular.find_root(j, sizeof(T) == 4 ? 1e-10 : kEpsilon<double>);
    });
    crew.run_pieces(count, kBlock, [&](Index from, Index some, Memory) {
      for (Index i = from; i < from + some; i += kLanes<double>) secular.fit_z(i);
    });
    if (crew.interrupted()) return;
    mix_vectors(crew, block, secular);

    for (Index j = 0; j < count; ++j) {
      values_[first + j] = (secular.origins[j] + secular.offsets[j]) * unit;
      kept_[first + j] = first + j;
    }
    merge_orders(kept_ + first, count, merged_ + first, end - first - count, order_ + first);
  }

  void merge_orders(const Index* a, Index a_count, const Index* b, Index b_count, Index* to) const {
    for (Index i = 0, j = 0; i < a_count || j < b_count;) {
      const bool takes_a = j == b_count || (i < a_count && values_[a[i]] <= values_[b[j]]);
      *to++ = takes_a ? a[i++] : b[j++];
    }
  }

  // Sets aside each vector whose z is negligible, and one of each two whose values are so close that a
  // rotation makes it so. Leaves those in merged_ and the rest in kept_, both in order, and counts the rest.
  Index deflate(Block block, double rho, double tolerance) {
    Index* kept = kept_ + block.first;
    Index* deflated = merged_ + block.first;
    Index kept_count = 0;
    Index deflated_count = 0;
    const auto set_aside = [&](Index row) {
      halves_[row] = kDeflated;
      Index place = deflated_count++;
      for (; place > 0 && values_[deflated[place - 1]] > values_[row]; --place)
        deflated[place] = deflated[place - 1];
      deflated[place] = row;
    };
    for (Index i = block.first; i < block.end; ++i) {
      const Index row = merged_[i];
      if (rho * magnitude(z_[row]) <= tolerance) {
        set_aside(row);
        continue;
      }
      if (kept_count > 0) {
        const Index before = kept[kept_count - 1];
        const double squares = z_[row] * z_[row] + z_[before] * z_[before];
        const double gap = values_[row] - values_[before];
        if (magnitude(gap * z_[row] * z_[before]) <= tolerance * squares) {
          const double length = square_root(squares);
          const double sine = z_[before] / length;
          rotate(vectors_[before] + block.first, vectors_[row] + block.first, block.end - block.first,
                 T(z_[row] / length), T(sine));
          z_[row] = length;
          values_[before] += gap * sine * sine;
          values_[row] -= gap * sine * sine;
          if (halves_[before] != halves_[row]) halves_[row] = kBothHalves;
          set_aside(before);
          --kept_count;
        }
      }
      kept[kept_count++] = row;
    }
    return kept_count;
  }

  static void rotate(T* a, T* b, Index count, T cosine, T sine) {
    for (Index j = 0; j < count; j += kLanes<T>) {
      const Vector<T> x = load_some(a + j, count - j);
      const Vector<T> y = load_some(b + j, count - j);
      store_some(a + j, cosine * x - sine * y, count - j);
      store_some(b + j, sine * x + cosine * y, count - j);
    }
  }

  // Puts the new vectors in the block's first rows, negated, which does not matter. The kept ones are grouped
  // by their halves, so that the products skip their zeros.
  void mix_vectors(const Crew& crew, Block block, Secular secular) {
    const Index first = block.first;
    const Index size = block.end - first;
    const Index count = secular.count;
    Index* grouped = order_ + first;
    Index group_ends[kDeflated];
    for (Index halves = 0, place = 0; halves < kDeflated; group_ends[halves++] = place) {
      for (Index i = 0; i < count; ++i) {
        const Index row = kept_[first + i];
        if (halves_[row] != halves) continue;
        z_[first + place] = secular.z[i];
        grouped[place++] = i;
      }
    }
    const Rows<T> kept_vectors = kept_vectors_.from(first, first);
    const Rows<T> mixtures = mixtures_.from(first, first);
    for (Index i = 0; i < count; ++i) secular.z[i] = secular.poles[grouped[i]];
    secular.poles = secular.z;
    secular.z = z_ + first;
    crew.run_pieces(count, kBlock, [&](Index from, Index some, Memory) {
      for (Index j = from; j < from + some; ++j) {
        copy(vectors_.from(kept_[first + grouped[j]], first), 1, size, kept_vectors.from(j, 0));
        secular.write_vector(j, mixtures[j]);
      }
    });

    for (Index i = first, vacant = first + count; i < block.end - count; ++i) {
      if (merged_[i] >= first + count) continue;
      while (halves_[vacant] == kDeflated) ++vacant;
      copy(vectors_.from(merged_[i], first), 1, size, vectors_.from(vacant, first));
      values_[vacant] = values_[merged_[i]];
      merged_[i] = vacant++;
    }

    const Index half = block.middle - first;
    const Index first_tasks = parts_in(half, kBlock);
    crew.run(first_tasks + parts_in(size - half, kBlock), [&](Index task, Memory scratch) {
      const bool in_first = task < first_tasks;
      const Index j = in_first ? task * kBlock : half + (task - first_tasks) * kBlock;
      const Index columns = lesser((in_first ? half : size) - j, kBlock);
      const Index k = in_first ? 0 : group_ends[kFirstHalf];
      const Index depth = (in_first ? group_ends[kBothHalves] : count) - k;
      const Rows<T> mixed = vectors_.from(first, first + j);
      clear(mixed, count, columns);
      subtract_product(mixed, mixtures.from(0, k).view(), kept_vectors.from(k, j).view(), count, columns,
                       depth, scratch);
    });
  }

  Index n_;
  Rows<T> vectors_;  // one in each row
  Rows<T> kept_vectors_;
  Rows<T> mixtures_;  // the eigenvectors of secular problems
  double* values_;    // by row, as are z_ and halves_
  double* z_;
  Index* halves_;
  double* poles_;
  double* kept_z_;
  double* origins_;
  double* offsets_;
  Index* order_;  // the rows of each block, by rising value
  Index* merged_;
  Index* kept_;
};

}  // namespace rosetta::ROSETTA_LEVEL
