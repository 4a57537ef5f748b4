#include "reference.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "generator/dice.h"
#include "ir/reference/interpreter.h"

namespace rosetta::random_programs {
namespace {

constexpr int kAttempts = 4;
constexpr double kJitter = 1e-3;

constexpr double kToleranceF32 = 5e-5;
constexpr double kToleranceF64 = 1e-11;
// Some programs magnify rounding. They are allowed this many times what they make of a few ulps in the
// inputs.
constexpr double kSensitivityFactor = 30;

Results outputs_among(Results results) {
  std::erase_if(results, [](const Result& result) { return result.name.starts_with(kShown); });
  return results;
}

}  // namespace

Results outcome(const std::function<Results()>& run) try { return run(); } catch (const Error& error) {
  if (error.diagnostic.name != "assertion") throw;
  return {{.name = "a failed assertion"}};
}

Results interpreted(const Program& program, std::uint64_t stream) {
  return outcome(
      [&] { return collect(program, stream, [&](Host& host) { return interpret(program, host); }); });
}

Program moved(Program program, const std::function<double(const Input&, std::int64_t)>& step) {
  for (Input& input : program.inputs) {
    if (!input.data || is_whole(input.dtype)) continue;
    const Array reals(DType::F64, input.data->shape());
    for (std::int64_t at = 0; at < reals.count(); ++at) {
      reals.elements<double>()[at] = input.data->real_at(at) + step(input, at);
    }
    input.dtype = program.dtype(Element::Real);
    input.data = reals.converted(input.dtype);
  }
  return program;
}

void Reference::bind(Program& other) const {
  bind_inputs(other, setup_, attempt_ == 0 ? 0 : kJitter, attempt_);
}

void Reference::start(int attempt) {
  attempt_ = attempt;
  bind(program);
}

Finding Reference::lasting(const std::function<Finding()>& check) {
  const Finding first = check();
  bool lasts = first.has_value();
  for (int attempt = 1; lasts && attempt < kAttempts; ++attempt) {
    start(attempt);
    lasts = check().has_value();
  }
  if (attempt_ != 0) start(0);
  return lasts ? first : std::nullopt;
}

const Results& Reference::results() {
  const auto [entry, is_new] = results_.try_emplace(attempt_);
  if (is_new) entry->second = interpreted(program, attempt_);
  return entry->second;
}

double Reference::sensitivity(const std::string& name) {
  const auto [entry, is_new] = nudged_.try_emplace(attempt_);
  if (is_new) {
    const double ulp = program.precision == Precision::F32 ? std::numeric_limits<float>::epsilon()
                                                           : std::numeric_limits<double>::epsilon();
    generator::Dice dice(attempt_);
    entry->second = interpreted(
        moved(program, [&](const Input&, std::int64_t) { return 2 * ulp * dice.real(); }), attempt_);
  }
  const Result* nudged = find(entry->second, name);
  const Result& wanted = *find(results(), name);
  return nudged != nullptr && nudged->values.size() == wanted.values.size() ? distance(*nudged, wanted) : 0;
}

Finding Reference::compare(const Result& got, const Result& wanted) {
  const double tolerance = wanted.whole                          ? 0
                           : wanted.name.starts_with("twins")    ? kToleranceOfSlopes
                           : program.precision == Precision::F32 ? kToleranceF32
                                                                 : kToleranceF64;
  const double allowed = tolerance * (1 + magnitude(wanted));
  if (!difference(got, wanted, allowed)) return std::nullopt;
  return difference(got, wanted, allowed + kSensitivityFactor * sensitivity(wanted.name));
}

Finding Reference::compare(const Results& got, const Results& wanted) {
  for (std::size_t at = 0; at < std::min(got.size(), wanted.size()); ++at) {
    if (got[at].name != wanted[at].name) return fmt::format("{}, not {}", got[at].name, wanted[at].name);
    if (auto found = compare(got[at], wanted[at])) return found;
  }
  if (got.size() != wanted.size()) return fmt::format("{} results, not {}", got.size(), wanted.size());
  return std::nullopt;
}

Finding Reference::compare(const Results& got) { return compare(got, results()); }

Finding Reference::compare_outputs(const Results& got) {
  return compare(outputs_among(got), outputs_among(results()));
}

}  // namespace rosetta::random_programs
