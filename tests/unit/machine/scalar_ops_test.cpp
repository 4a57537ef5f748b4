#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <random>

#include "ir/elementary.h"
#include "ir/random.h"
#include "ir/scalar_eval.h"
#include "lane_function.h"

namespace rosetta {
namespace {

using enum ScalarOp;

constexpr int kWidest = 32;
constexpr int kSamples = 20000;

template <typename Real>
struct Samples {
  std::vector<Real> a;
  std::vector<Real> b;

  void add(double first, double second) {
    a.push_back(static_cast<Real>(first));
    b.push_back(static_cast<Real>(second));
  }
};

// Every pair of special values; then every size of number, the usual sizes, and the places where a method is
// weakest: near 1, near multiples of π/2, and at the edges of overflow.
template <typename Real>
Samples<Real> make_samples() {
  using Limits = std::numeric_limits<Real>;
  std::vector<double> special;
  for (const double x :
       std::initializer_list<double>{0, 1, 2, 3, 0.5, 2.5, 1e10, 1e30, Limits::denorm_min(), Limits::min(),
                                     Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
    special.insert(special.end(), {x, -x});
  }
  Samples<Real> samples;
  for (const double a : special) {
    for (const double b : special) samples.add(a, b);
  }

  std::mt19937_64 generator(1);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(generator);
  };
  const auto sized = [&](double low, double high) {
    return std::copysign(std::exp2(between(low, high)), between(-1, 1));
  };
  const int least = Limits::min_exponent - Limits::digits;
  const double edge = std::log(Limits::max());
  for (int i = 0; i < kSamples || samples.a.size() % kWidest != 0; ++i) {
    samples.add(sized(least, Limits::max_exponent), sized(least, Limits::max_exponent));
    samples.add(sized(-12, 5), sized(-4, 4));
    samples.add(between(-6, 6), std::round(between(-20, 20)));
    samples.add(between(-1.2 * edge, 1.1 * edge), between(-100, 100));
    samples.add(std::round(sized(0, 22)) * std::numbers::pi / 2, sized(-4, 40));
    const auto base = static_cast<Real>(1 + sized(-20, 0));
    samples.add(base, between(-edge, edge) / std::log(base));
    samples.add(sized(-60, 60), between(-4, 4));
  }
  return samples;
}

template <typename Real>
const Samples<Real>& samples() {
  static const Samples<Real> made = make_samples<Real>();
  return made;
}

std::vector<ScalarOp> inexact_operations() {
  std::vector<ScalarOp> ops = {Power, Exp, Log, Logistic, Softplus};
  for (const PrimitiveRow& row : primitives()) {
    if (row.elementary.exists()) ops.push_back(elementary_op(row.id));
  }
  return ops;
}

long double exact(ScalarOp op, long double a, long double b) {
  if (const PrimitiveRow* row = elementary_row(op)) return row->elementary.exact(a);
  switch (op) {
    case Power: return std::pow(a, b);
    case Exp: return std::exp(a);
    case Log: return std::log(a);
    case Logistic: return 1 / (1 + std::exp(-a));
    default: return std::max(a, 0.0L) + std::log1p(std::exp(-std::abs(a)));
  }
}

template <typename Real>
bool is_same(Real a, Real b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

template <typename Real>
double ulps(Real got, long double wanted) {
  using Limits = std::numeric_limits<Real>;
  if (is_same(got, static_cast<Real>(wanted))) return 0;
  if (!std::isfinite(got) || !std::isfinite(wanted) || wanted == 0) return Limits::infinity();
  const int exponent = std::max(std::ilogb(wanted) + 1, Limits::min_exponent);
  return static_cast<double>(std::abs(got - wanted) / std::ldexp(1.0L, exponent - Limits::digits));
}

// The gamma functions have roots at which no digit is promised. Their unit is a quarter of their bound.
template <typename Real>
double gamma_units(Real got, long double wanted) {
  if (!std::isfinite(got) || !std::isfinite(wanted)) return ulps(got, wanted);
  const double bound = sizeof(Real) == 4 ? 1e-6 : 1e-14;
  return static_cast<double>(std::abs(got - wanted) / (1 + std::abs(wanted))) / (bound / 4);
}

template <typename Real>
std::vector<Real> results(const Target& target, ScalarOp op, int lanes) {
  return LaneFunction(target, op, sizeof(Real) == 4, lanes).apply<Real>(samples<Real>().a, samples<Real>().b);
}

template <typename Real>
class ScalarOps : public testing::Test {};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(ScalarOps, Reals);

TYPED_TEST(ScalarOps, ElementaryFunctionsAreWithinFourUlp) {
  const auto& [a, b] = samples<TypeParam>();
  for (const ScalarOp op : inexact_operations()) {
    std::vector<long double> wanted(a.size());
    for (std::size_t i = 0; i < a.size(); ++i) wanted[i] = exact(op, a[i], b[i]);
    const bool is_gamma = op == elementary_op(Primitive::Lgamma) || op == elementary_op(Primitive::Digamma);
    for (const Target& target : runnable_targets()) {
      const auto got = results<TypeParam>(target, op, target.vector_bytes / sizeof(TypeParam));
      std::vector<double> errors(a.size());
      std::ranges::transform(got, wanted, errors.begin(),
                             is_gamma ? gamma_units<TypeParam> : ulps<TypeParam>);
      const auto worst = std::ranges::max_element(errors) - errors.begin();
      EXPECT_LE(errors[worst], 4) << info(op).name << " of " << std::hexfloat << a[worst] << ", " << b[worst]
                                  << " gives " << got[worst] << " on " << target.cpu;
    }
  }
}

TYPED_TEST(ScalarOps, ExactOperationsMatchTheReference) {
  const auto& [a, b] = samples<TypeParam>();
  const Precision precision = sizeof(TypeParam) == 4 ? Precision::F32 : Precision::F64;
  for (const ScalarOp op :
       {Negate, Sign, Abs, Floor, Ceiling, Add, Subtract, Multiply, Divide, Sqrt, Max, Min, Modulo, Chain}) {
    std::vector<TypeParam> wanted(a.size());
    for (std::size_t i = 0; i < a.size(); ++i) {
      const Scalar operands[] = {double{a[i]}, double{b[i]}};
      wanted[i] = std::get<double>(*evaluate(op, std::span(operands).first(info(op).arity), precision));
    }
    for (const Target& target : runnable_targets()) {
      const auto got = results<TypeParam>(target, op, 4);
      const std::size_t at = std::ranges::mismatch(got, wanted, is_same<TypeParam>).in1 - got.begin();
      EXPECT_EQ(at, a.size()) << info(op).name << " of " << a[at] << ", " << b[at] << " on " << target.cpu;
    }
  }
}

TYPED_TEST(ScalarOps, ALaneHasTheSameBitsAtEveryLength) {
  for (const Target& target : runnable_targets()) {
    for (const ScalarOp op : {Exp, Power, elementary_op(Primitive::Sin), elementary_op(Primitive::Erf)}) {
      const auto scalars = results<TypeParam>(target, op, 0);
      for (const int lanes : {1, 2, 8, kWidest}) {
        EXPECT_TRUE(std::ranges::equal(results<TypeParam>(target, op, lanes), scalars, is_same<TypeParam>))
            << info(op).name << " in " << lanes << " lanes on " << target.cpu;
      }
    }
  }
}

TYPED_TEST(ScalarOps, DrawsHaveTheBitsOfTheReference) {
  std::mt19937_64 generator(2);
  std::vector<std::int64_t> keys, counters, mixed;
  std::vector<TypeParam> uniform, normal;
  for (int i = 0; i < 100 * kWidest; ++i) {
    keys.push_back(static_cast<std::int64_t>(generator()));
    counters.push_back(i % 2 == 0 ? i : static_cast<std::int64_t>(generator()));
    mixed.push_back(random::mix(keys[i], counters[i]));
    uniform.push_back(random::uniform<TypeParam>(keys[i], counters[i]));
    normal.push_back(random::normal<TypeParam>(keys[i], counters[i]));
  }
  for (const Target& target : runnable_targets()) {
    for (const int lanes : {0, 4, 16}) {
      SCOPED_TRACE(target.cpu + ", lanes: " + std::to_string(lanes));
      const auto function = [&](ScalarOp op) {
        return LaneFunction(target, op, sizeof(TypeParam) == 4, lanes);
      };
      EXPECT_EQ(function(Mix).template apply<std::int64_t>(keys, counters), mixed);
      EXPECT_EQ(function(Uniform).template apply<TypeParam>(keys, counters), uniform);
      EXPECT_EQ(function(Normal).template apply<TypeParam>(keys, counters), normal);
    }
  }
}

TYPED_TEST(ScalarOps, ANormalDrawIsBoxMullerOfItsBits) {
  using Limits = std::numeric_limits<TypeParam>;
  const auto fraction = [](std::uint64_t bits) {
    return std::ldexp(static_cast<long double>(bits >> (64 - Limits::digits)), -Limits::digits);
  };
  for (int element = 0; element < kSamples; ++element) {
    const auto halves = random::philox(7, element, random::Purpose::Normal);
    const long double radius = std::sqrt(-2 * std::log(1 - fraction(halves[0])));
    const long double wanted = radius * std::cos(2 * std::numbers::pi_v<long double> * fraction(halves[1]));
    ASSERT_LE(std::abs(random::normal<TypeParam>(7, element) - wanted), 4 * Limits::epsilon() * radius);
  }
}

}  // namespace
}  // namespace rosetta
