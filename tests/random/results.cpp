#include "results.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace rosetta::random_programs {

Result result_of(std::string name, std::string axes, const Array& array) {
  Result result{std::move(name), std::move(axes), is_whole(array.dtype())};
  const Array reals = array.converted(DType::F64);
  result.values.assign(reals.elements<double>().begin(), reals.elements<double>().end());
  return result;
}

namespace {

Result result_at(const Program& program, std::string name, const Port& port, const Array& array) {
  return result_of(std::move(name), program.graph.axes.describe(port.order), array);
}

class RecordingHost : public Host {
 public:
  explicit RecordingHost(const Program& program) : program_(program) {}

  void perform(const Effect& effect, std::span<const Array> values) override {
    for (std::size_t at = 0; at < values.size(); ++at) {
      const std::string name = fmt::format("{} {}", kShown, seen.size());
      seen.push_back(result_at(program_, name, effect.values.at(at), values[at]));
    }
  }

  Results seen;

 private:
  const Program& program_;
};

}  // namespace

Results collect(const Program& program, std::uint64_t stream, const Engine& engine) {
  RecordingHost host(program);
  host.stream = stream;
  const std::vector<Array> arrays = engine(host);
  Results results;
  for (std::size_t at = 0; at < arrays.size(); ++at) {
    const Port& port = program.outputs[at].port;
    results.push_back(result_at(program, port.name, port, arrays[at]));
  }
  results.insert(results.end(), host.seen.begin(), host.seen.end());
  return results;
}

const Result* find(const Results& results, const std::string& name) {
  const auto found = std::ranges::find(results, name, &Result::name);
  return found == results.end() ? nullptr : &*found;
}

double magnitude(const Result& result) {
  double largest = 0;
  for (const double value : result.values) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

double distance(const Result& a, const Result& b) {
  Result gaps = a;
  std::ranges::transform(a.values, b.values, gaps.values.begin(), std::minus());
  return magnitude(gaps);
}

std::optional<std::string> difference(const Result& got, const Result& wanted, double allowed) {
  if (got.values.size() != wanted.values.size() || got.whole != wanted.whole) {
    return fmt::format("{} has another type: {}, not {}", got.name, got.axes, wanted.axes);
  }
  std::vector<std::size_t> wrong;
  for (std::size_t at = 0; at < got.values.size(); ++at) {
    const double a = got.values[at];
    const double b = wanted.values[at];
    if (!(a == b || std::abs(a - b) <= allowed || (std::isnan(a) && std::isnan(b)))) wrong.push_back(at);
  }
  if (wrong.empty()) return std::nullopt;
  return fmt::format("{} {}: {} of {} elements differ, from {} to {}; the first is {}, not {}", got.name,
                     got.axes, wrong.size(), got.values.size(), wrong.front(), wrong.back(),
                     got.values[wrong.front()], wanted.values[wrong.front()]);
}

}  // namespace rosetta::random_programs
