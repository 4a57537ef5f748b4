#include "setup.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "codegen/extensions.h"
#include "generator/dice.h"

namespace rosetta::random_programs {
namespace {

using generator::Dice;

std::vector<Target> runnable_targets() {
  std::vector<Target> targets = {find_target("native")};
  for (const char* cpu : {"x86-64-v3", "x86-64-v2"}) {
    try {
      const Target target = find_target(cpu);
      check_runs_here(target);
      targets.push_back(target);
    } catch (const Error&) {
      continue;  // this is another kind of processor, or an older one
    }
  }
  return targets;
}

}  // namespace

std::string Setup::describe() const {
  std::string text = fmt::format("seed {}", seed);
  if (jit) {
    text += fmt::format(", {} with caches of {} and {} KiB, {} threads, guard pages {} each array",
                        jit->target.cpu, jit->target.l1_bytes >> 10, jit->target.l2_bytes >> 10, jit->threads,
                        jit->guard_pages == GuardPages::After ? "after" : "before");
  }
  if (bytes) text += ", whole inputs as bytes";
  if (library) text += ", as a library too";
  if (poison) text += fmt::format(", one element {}", *poison);
  return text;
}

Setup choose_setup(std::uint64_t seed, bool with_jit) {
  Dice dice(~seed);
  Setup setup{.seed = seed, .bytes = dice.percent(40)};
  if (!with_jit) return setup;

  static const std::vector<Target> targets = runnable_targets();
  Target target = dice.percent(40) ? targets[0] : dice.one_of(targets);
  if (dice.percent(30)) {  // so that arrays which the interpreter can afford are split into blocks
    target.l1_bytes = 4 << 10;
    target.l2_bytes = dice.one_of({16 << 10, 64 << 10});
    target.l3_bytes = dice.one_of({std::int64_t{1} << 10, target.l3_bytes});
  }
  setup.jit = {.target = target,
               .threads = static_cast<int>(dice.between(3, 5)),
               .guard_pages = dice.percent(70) ? GuardPages::After : GuardPages::Before};
  if (seed % 8 == 7) setup.poison = dice.one_of({HUGE_VAL, -HUGE_VAL, double{NAN}});
  setup.library = dice.percent(20);
  return setup;
}

void bind_inputs(Program& program, const Setup& setup, double jitter, std::uint64_t variant) {
  std::vector<Array> reals;
  Dice shaker(variant);
  for (Input& input : program.inputs) {
    if (input.role != Input::Role::Argument) continue;
    // By name, so that an input keeps its data as the program around it shrinks.
    Dice dice(setup.seed ^ std::hash<std::string>()(input.port.name));
    if (is_whole(input.dtype) && setup.bytes) input.dtype = DType::U8;
    input.data = Array(input.dtype, program.graph.axes.shape(input.port.order));
    visit_dtype(input.dtype, [&]<typename T>(T) {
      for (T& element : input.data->elements<T>()) {
        element = is_whole(input.dtype) ? static_cast<T>(dice.below(256))
                                        : static_cast<T>(dice.real() * (1 + jitter * shaker.real()));
      }
    });
    if (!is_whole(input.dtype)) reals.push_back(*input.data);
  }
  if (!setup.poison || reals.empty()) return;
  Dice dice(setup.seed);
  const Array victim = dice.one_of(reals);
  const std::int64_t at = dice.below(victim.count());
  if (victim.dtype() == DType::F32) {
    victim.elements<float>()[at] = static_cast<float>(*setup.poison);
  } else {
    victim.elements<double>()[at] = *setup.poison;
  }
}

const Array& data_of(const Program& program, const std::string& input) {
  const auto has_name = [&](const Input& one) { return one.port.name == input; };
  return std::ranges::find_if(program.inputs, has_name)->data.value();
}

}  // namespace rosetta::random_programs
