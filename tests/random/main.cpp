#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <map>

#include "base/source.h"
#include "examine.h"
#include "generator/generator.h"
#include "generator/shrink.h"
#include "sums/examine_sums.h"

namespace rosetta::random_programs {
namespace {

using generator::Sketch;

struct Options {
  std::uint64_t first = 0;
  std::uint64_t count = 1;
  generator::Options generating = {.is_static = false};
  int most_shown = 3;
  std::string file;
  bool without_jit = false;
  bool library = false;
  bool xla = false;
  bool print = false;
  bool sums = false;
  double tolerance = 1e-3;
};

std::string source_of(const Sketch& sketch) { return sketch.text(Sketch::Inputs::Declared); }

std::optional<Fault> try_program(const std::string& source, const Setup& setup) {
  const Examiner examiner = [&](const Starting& starting) { return examine(source, setup, starting); };
  return setup.xla != nullptr ? examine_here(examiner) : examine_apart(examiner);
}

void show_shrunk(const Sketch& sketch, const Setup& setup, Fault fault) {
  const Sketch smallest = generator::shrink(sketch, [&](const Sketch& candidate) {
    const std::optional<Fault> found = try_program(source_of(candidate), setup);
    if (!found || found->kind != fault.kind) return false;
    fault = *found;
    return true;
  });
  fmt::print("\n{}⍝ {}\n⍝ {}: {}\n\n", source_of(smallest), setup.describe(), fault.kind, fault.detail);
}

// Each of these returns how many seeds failed.
int try_sums(const Options& options) {
  int failed = 0;
  for (std::uint64_t seed = options.first; seed < options.first + options.count; ++seed) {
    generator::Dice dice(seed);
    const random_sums::Sums sums = random_sums::generate(dice);
    if (options.print) {
      fmt::print("⍝ seed {}\nprecision f32\n{}\n", seed, sums.text);
      continue;
    }
    const Setup setup = choose_setup(seed, /*with_jit=*/true);
    const std::optional<Fault> fault = examine_apart([&](const Starting& starting) {
      return random_sums::examine_sums(sums, setup, options.tolerance, starting);
    });
    if (!fault) continue;
    ++failed;
    fmt::print("seed {}: {}: {}\n  on {}\n", seed, fault->kind, fault->detail, setup.jit->target.cpu);
  }
  return failed;
}

int try_programs(const Options& options) {
  xla::Engine engine;
  std::map<std::string, int> faults;
  int failed = 0;
  for (std::uint64_t seed = options.first; seed < options.first + options.count; ++seed) {
    const Sketch sketch = generator::generate(seed, options.generating);
    if (options.print) {
      fmt::print("⍝ seed {}\n{}\n", seed, source_of(sketch));
      continue;
    }
    Setup setup = choose_setup(seed, !options.without_jit);
    setup.library |= options.library;
    if (options.xla) {
      setup.jit.reset();
      setup.xla = &engine;
    }
    const std::optional<Fault> fault =
        try_program(options.file.empty() ? source_of(sketch) : read_source_text(options.file), setup);
    if (!fault) continue;
    ++failed;
    fmt::print("seed {}: {}: {}\n", seed, fault->kind, fault->detail.substr(0, fault->detail.find('\n')));
    if (!options.file.empty()) {
      fmt::print("  {}\n", setup.describe());
    } else if (faults[fault->kind]++ < options.most_shown) {
      show_shrunk(sketch, setup, *fault);
    }
  }
  return failed;
}

int run(const Options& options) {
  const int failed = options.sums ? try_sums(options) : try_programs(options);
  if (!options.print) fmt::print("{} passed, {} failed\n", options.count - failed, failed);
  return failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace rosetta::random_programs

int main(int argc, char** argv) {
  rosetta::random_programs::Options options;
  CLI::App app("Checks the compiler on random programs, and shrinks those that it gets wrong.");
  app.add_option("--first", options.first, "The first seed");
  app.add_option("--count", options.count, "How many seeds to try");
  app.add_option("--elements", options.generating.most_elements, "Roughly, the most elements in an array");
  app.add_option("--shrink", options.most_shown, "How many programs to shrink for each kind of fault");
  app.add_option("--file", options.file, "Try this program instead, with each seed's data and processor")
      ->check(CLI::ExistingFile);
  app.add_flag("--library", options.library, "Write every program as a library too, not one in five");
  app.add_flag("--no-jit", options.without_jit, "Check only the passes");
  app.add_flag("--xla", options.xla, "Check XLA instead, in the Python that ROSETTA_PYTHON names");
  app.add_flag("--print", options.print, "Only print the programs");
  CLI::Option* sums =
      app.add_flag("--sums", options.sums, "Try large sums of products on hostile data instead");
  app.add_option("--tolerance", options.tolerance, "Their error, as a share of each element's own terms")
      ->needs(sums);
  CLI11_PARSE(app, argc, argv);
  return rosetta::random_programs::run(options);
}
