#include "examine.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/render.h"
#include "generator/dice.h"
#include "generator/sketch.h"
#include "ir/lower.h"
#include "library.h"
#include "reference.h"
#include "stored.h"

namespace rosetta::random_programs {
namespace {

using generator::Sketch;
using Mode = CheckOptions::Mode;
using Sizes = std::map<std::string, std::int64_t>;

constexpr double kStep = 1e-6;  // of a finite difference
constexpr int kCalls = 3;       // of a program with state
constexpr int kShapes = 3;      // for one with varying sizes

// The program with only the outputs that `wanted` accepts, and no effects.
Program restricted(Program program, const std::function<bool(const Output&)>& wanted) {
  std::erase_if(program.outputs, std::not_fn(wanted));
  program.last_effect = {};
  return program;
}

bool needs_derivative(const Graph& graph, NodeId root) {
  return std::ranges::any_of(graph.reachable({&root, 1}), [&](NodeId node) {
    return graph[node].is<op::Gradient>() || graph[node].is<op::Replay>();
  });
}

Program lowered(Program program, Backend backend = Backend::Native) {
  lower(program, backend);
  return program;
}

// Each loop gets any level of checkpoints that it can have, though its tape would fit.
Program lowered_with_checkpoints(Program program, std::uint64_t seed) {
  generator::Dice dice(seed);
  const Graph& graph = program.graph;
  Checkpoints checkpoints;
  for (const NodeId node : graph.reachable(program.roots())) {
    const auto* loop = graph[node].as<op::Loop>();
    if (loop == nullptr) continue;
    const AxisId axis = graph.region_axis(loop->region);
    const int highest = highest_level(graph.axes, axis);
    checkpoints[axis] = dice.percent(50) ? highest : static_cast<int>(dice.between(0, highest));
  }
  lower(program, Backend::Native, checkpoints);
  return program;
}

Results compiled(const Program& program, Executable& executable, std::uint64_t stream, int threads) {
  return outcome(
      [&] { return collect(program, stream, [&](Host& host) { return executable.run(host, threads); }); });
}

Finding check_bits(const Results& single, const Results& threaded) {
  if (single.size() != threaded.size()) return "the number of effects depends on the threads";
  for (std::size_t at = 0; at < single.size(); ++at) {
    if (auto found = difference(threaded[at], single[at], 0)) return found;
  }
  return std::nullopt;
}

Finding check_passes(Reference& reference, Program& unlowered) {
  reference.bind(unlowered);
  for (const Result& plain : interpreted(unlowered, reference.attempt())) {
    const Result* result = find(reference.results(), plain.name);
    // Before the passes, a softmax may overflow.
    if (result == nullptr ||
        !std::ranges::all_of(plain.values, [](double value) { return std::isfinite(value); }))
      continue;
    if (auto found = reference.compare(*result, plain)) return found;
  }
  return std::nullopt;
}

Finding check_twins(Reference& reference) {
  for (const Result& one : reference.results()) {
    if (!one.name.starts_with("twins") || !one.name.ends_with(".0")) continue;
    const Result* other = find(reference.results(), one.name.substr(0, one.name.size() - 1) + "1");
    if (auto found = reference.compare(one, *other)) return found;
  }
  return std::nullopt;
}

// Compares the slope of the loss in one random direction with what the gradients say that it is.
Finding check_slopes(Reference& reference, std::uint64_t seed) {
  if (reference.program.precision == Precision::F32 || find(reference.results(), "loss") == nullptr)
    return std::nullopt;
  generator::Dice dice(seed + reference.attempt());
  std::map<std::string, std::vector<double>> direction;
  double predicted = 0;
  for (const Result& gradient : reference.results()) {
    if (!gradient.name.starts_with("d_")) continue;
    std::vector<double>& steps = direction[gradient.name.substr(2)];
    for (const double slope : gradient.values) predicted += slope * steps.emplace_back(dice.real());
  }
  if (direction.empty()) return std::nullopt;

  const Program loss =
      restricted(reference.program, [](const Output& output) { return output.port.name == "loss"; });
  const auto loss_at = [&](double length) {
    const auto step = [&](const Input& input, std::int64_t at) {
      const auto steps = direction.find(input.port.name);
      return steps == direction.end() ? 0 : length * steps->second[at];
    };
    const Result value = interpreted(moved(loss, step), reference.attempt())[0];
    return value.values.empty() ? NAN : value.values[0];
  };
  const auto slope_over = [&](double length) { return (loss_at(length) - loss_at(-length)) / (2 * length); };
  const double measured = slope_over(kStep);
  const auto is_near = [&](double slope) {
    return std::abs(slope - measured) <= kToleranceOfSlopes * (1 + std::abs(measured));
  };
  // Across a kink, or where the loss is wild, the slope depends on the step and proves nothing.
  if (is_near(predicted) || !is_near(slope_over(kStep / 4))) return std::nullopt;
  return fmt::format("the gradients give a slope of {}, but finite differences {}", predicted, measured);
}

// Each check throws a Fault.
class Examination {
 public:
  Examination(const std::string& source, const Setup& setup, const Starting& starting)
      : source_(source),
        plain_(generator::plain_form(source)),
        bounded_(generator::bounded_axes(source)),
        has_state_(('\n' + source).find("\nstate ") != std::string::npos),
        setup_(setup),
        starting_(starting),
        dice_(setup.seed) {}

  void run() {
    const Sizes sizes = choose_sizes();
    // A matrix with a NaN is rightly refused, and then there is nothing to compare.
    if (source_.find("cholesky") != std::string::npos) setup_.poison.reset();
    starting_("the checker");
    const Program program = specialised(sizes);
    if (setup_.xla != nullptr) return check_xla(program);
    starting_("the passes");
    Reference reference(lowered(program), setup_);
    starting_("the interpreter");
    static_cast<void>(reference.results());
    // The safe formulas rightly treat ∞ unlike the textbook's, and a mask may hide it or not.
    if (!setup_.poison) {
      Program unlowered = restricted(
          program, [&](const Output& output) { return !needs_derivative(program.graph, output.node); });
      require("passes", reference, [&] { return check_passes(reference, unlowered); });
      require("twins", reference, [&] { return check_twins(reference); });
      require("gradient", reference, [&] { return check_slopes(reference, setup_.seed); });
      if (plain_ != source_ || !bounded_.empty()) check_plain_form(reference.program, sizes);
    }
    if (!setup_.poison && may_have_tapes(program)) check_checkpoints(program, reference);
    if (!setup_.jit) return;
    check_jit(reference);
    if (setup_.poison) return;
    if (has_state_ || setup_.library) {
      check_library();
    } else if (!bounded_.empty()) {
      check_unfixed();
    }
  }

 private:
  static void require(const char* kind, Reference& reference, const std::function<Finding()>& check,
                      const Sizes& sizes = {}) {
    Finding found = reference.lasting(check);
    if (!found) return;
    for (const auto& [axis, size] : sizes) *found += fmt::format(", {}={}", axis, size);
    throw Fault{kind, *found};
  }

  Sizes choose_sizes() {
    Sizes sizes;
    for (const Sketch::Axis& axis : bounded_) {
      const std::int64_t roll = dice_.below(100);
      const std::int64_t steps = (axis.size - axis.least) / axis.step;
      sizes[axis.name] = axis.least + axis.step * (roll < 20   ? 0
                                                   : roll < 35 ? steps
                                                               : dice_.between(0, steps));
    }
    return sizes;
  }

  static CheckOptions writing_in(const Sizes& sizes) {
    CheckOptions options{.mode = Mode::Describe};
    for (const auto& [axis, size] : sizes) options.defines[axis] = std::to_string(size);
    return options;
  }

  // As `mc` runs it, on data of these sizes.
  [[nodiscard]] Program specialised(const Sizes& sizes) const {
    const Program fixed = checked(source_, writing_in(sizes), setup_.seed);
    if (sizes.empty()) return fixed;
    CheckOptions options{.mode = Mode::Describe};
    for (const Input& input : fixed.inputs) {
      if (input.role == Input::Role::Argument)
        options.shapes[input.port.name] = fixed.graph.axes.shape(input.port.order);
    }
    return checked(source_, options, setup_.seed);
  }

  // It has no varying size, no `until`, no `if` and no state.
  [[nodiscard]] Reference plain_reference(Sizes sizes, int calls) const try {
    starting_("the plain form");
    if (has_state_) sizes[Sketch::kCalls] = calls;
    Reference plain(lowered(checked(plain_, writing_in(sizes), setup_.seed)), setup_);
    static_cast<void>(plain.results());
    return plain;
  } catch (Fault& fault) {
    fault.kind += " in the plain form";
    throw;
  }

  void check_plain_form(Program program, const Sizes& sizes) {
    Reference plain = plain_reference(sizes, 1);
    const auto check = [&] {
      plain.bind(program);
      return plain.compare_outputs(interpreted(program, plain.attempt()));
    };
    require("plain form", plain, check, sizes);
  }

  void check_checkpoints(const Program& program, Reference& reference) {
    starting_("the passes, with checkpoints");
    Program lean = lowered_with_checkpoints(program, setup_.seed);
    require("checkpoints", reference, [&] {
      reference.bind(lean);
      return reference.compare(interpreted(lean, reference.attempt()));
    });
    if (!setup_.jit) return;
    starting_("the generated code, with checkpoints");
    Executable executable(lean, *setup_.jit);
    require("jit with checkpoints", reference, [&] {
      reference.bind(lean);
      return reference.compare(compiled(lean, executable, reference.attempt(), setup_.jit->threads));
    });
  }

  void check_jit(Reference& reference) {
    starting_("planning and emitting");
    Executable executable(reference.program, *setup_.jit);
    starting_("the generated code");
    const auto run = [&](int threads) {
      return compiled(reference.program, executable, reference.attempt(), threads);
    };
    const Results threaded = run(setup_.jit->threads);
    if (auto found = check_bits(run(1), threaded)) throw Fault{"threads", *found};
    require("jit", reference,
            [&] { return reference.compare(reference.attempt() == 0 ? threaded : run(1)); });
  }

  // Code that was compiled once is run on the data of the plain form, at several sizes.
  void check_each_size(const char* kind, const std::function<Results(const Reference&)>& run) {
    for (int left = bounded_.empty() ? 1 : kShapes; left > 0; --left) {
      const Sizes sizes = choose_sizes();
      Reference plain = plain_reference(sizes, kCalls);
      starting_(kind);
      require(kind, plain, [&] { return plain.compare_outputs(run(plain)); }, sizes);
    }
  }

  void check_unfixed() {
    starting_("compiling for all sizes");
    Program program = checked(source_, {.mode = Mode::Describe}, setup_.seed);
    program = setup_.seed % 2 == 0 ? lowered(program) : lowered_with_checkpoints(program, setup_.seed);
    Executable executable(program, *setup_.jit);
    check_each_size("varying sizes", [&](const Reference& plain) {
      const AxisTable& axes = program.graph.axes;
      for (Input& input : program.inputs) {
        if (input.role != Input::Role::Argument) continue;
        input.data = data_of(plain.program, input.port.name);
        for (std::size_t at = 0; const AxisId axis : input.port.order) {
          if (axes[axis].formula.valid()) program.chosen[axes[axis].formula] = input.data->shape()[at];
          ++at;
        }
      }
      return compiled(program, executable, plain.attempt(), setup_.jit->threads);
    });
  }

  void check_library() {
    starting_("writing the library");
    const Library library(checked(source_, {.mode = Mode::Library}, setup_.seed), *setup_.jit);
    check_each_size("the library", [&](const Reference& plain) {
      return outcome([&] { return library.run(plain.program, has_state_ ? kCalls : 1, plain.attempt()); });
    });
  }

  void check_xla(const Program& program) {
    starting_("the passes");
    Program for_xla = lowered(program, Backend::Xla);
    // There, ∞ times a window's fill of 0 need not be NaN.
    if (stablehlo::emit_module(for_xla).text.find("convolution") != std::string::npos) setup_.poison.reset();
    Reference reference(lowered(program), setup_);
    starting_("XLA");
    const Engine engine = [&](Host& host) {
      return setup_.xla->run(for_xla, {.traces = stablehlo::Traces::All}, host);
    };
    require("xla", reference, [&] {
      reference.bind(for_xla);
      return reference.compare(outcome([&] { return collect(for_xla, reference.attempt(), engine); }));
    });
  }

  const std::string& source_;
  std::string plain_;
  std::vector<Sketch::Axis> bounded_;
  bool has_state_;
  Setup setup_;
  const Starting& starting_;
  generator::Dice dice_;
};

}  // namespace

Program checked(const std::string& source, CheckOptions options, std::uint64_t seed) {
  Sources sources;
  RandomFiles files(seed);
  options.files = &files;
  Checked result = check_program(sources, sources.add("random.m", source), options);
  if (result.ok()) return std::move(result.program);
  const Diagnostic& error = *std::ranges::find(result.diagnostics, Severity::Error, &Diagnostic::severity);
  throw Fault{error.name, render(error, sources)};
}

std::optional<Fault> examine(const std::string& source, const Setup& setup, const Starting& starting) try {
  Examination(source, setup, starting).run();
  return std::nullopt;
} catch (const Fault& fault) {
  return fault;
}

}  // namespace rosetta::random_programs
