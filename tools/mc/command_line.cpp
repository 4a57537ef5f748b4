#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "codegen/target.h"
#include "tools/mc/arguments.h"
#include "tools/mc/options.h"

namespace rosetta::mc {
namespace {

constexpr const char* kExamples = R"(Examples:
  mc model.m                              run, and print the outputs
  mc model.m -D batch=64 --in X=x.npy --in η=0.01 --out Y=y.npy
  mc model.m --check                      the ledger, and every name's type
  mc --fmt model.m                        turn ASCII into glyphs, and indent
  mc model.m -o model.so                  a C library, and its header
  mc model.m --emit=latex                 the program as mathematics
  mc stones/*.m --emit=html -o page.html  all the faces, on one page

Exit status: 0, 1 for a fault in the program or its data, 2 for a wrong command line.)";

constexpr int kMaxThreads = 1024;

// What needs more reading than CLI11 gives it.
struct Words {
  std::vector<std::string> defines;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::string engine;
  std::string precision;
};

void add_data_options(CLI::App& app, Words& words) {
  const auto add = [&](const char* flag, std::vector<std::string>& into, const char* form, const char* help) {
    app.add_option(flag, into, help)->option_text(form)->allow_extra_args(false)->group("Data");
  };
  add("--in", words.inputs, "NAME=FILE|NUMBER", "Give an input its data");
  add("--out", words.outputs, "NAME=FILE", "Write an output to a file, instead of printing it");
  add("-D", words.defines, "NAME=VALUE", "Override an axis's size, or a name's first plain number or text");
}

void add_commands(CLI::App& app, Options& options) {
  app.option_defaults()->group("What to do");
  auto* json = app.add_flag("--json", options.json, "Print the outputs as one JSON object");
  auto* check = app.add_flag("--check", options.check, "Only check, and print the ledger and the types");
  auto* emit =
      app.add_option("--emit", options.emit, "Write a face of the program, or a stage of the compiler")
          ->check(CLI::IsMember({"trace", "ir", "plan", "llvm", "asm"}));
  auto* destination = app.add_option("-o", options.destination, "Compile to a library, or write --emit here")
                          ->option_text("FILE");
  app.add_flag("--vjp", options.vjp, "Compile the backward pass: from the outputs' adjoints to the inputs'");
  json->excludes(check, emit, destination);
  check->excludes(emit, destination);
}

void add_engine_options(CLI::App& app, Options& options, Words& words) {
  app.option_defaults()->group("How to run");
  app.add_option("--engine", words.engine, "Compiled code (default), or the slow interpreter that checks it")
      ->check(CLI::IsMember({"jit", "reference"}));
  app.add_option("--precision", words.precision, "Override the program's precision")
      ->check(CLI::IsMember({"f32", "f64"}));
  app.add_option("--threads", options.running.threads, "By default, OMP_NUM_THREADS or the usable cores")
      ->check(CLI::Range(1, kMaxThreads))
      ->option_text("N");
  app.add_option("--cpu", options.running.cpu, "native (default), or a name such as x86-64-v3")
      ->option_text("NAME");
}

std::string version() {
  return fmt::format("mc {} (LLVM {}, CPU {})", ROSETTA_VERSION, ROSETTA_LLVM_VERSION,
                     find_target("native").cpu);
}

}  // namespace

std::optional<Options> parse_command_line(int argc, const char* const* argv) {
  Options options;
  Words words;
  CLI::App app("Compiles and runs programs in M, an array notation for machine learning with named axes.",
               "mc");
  app.footer(kExamples);
  app.set_version_flag("--version", version, "Print the versions and this CPU's name, and exit");
  app.add_option("program", options.files, "A file of M, or - for standard input")
      ->required()
      ->option_text("FILE");
  add_data_options(app, words);
  add_commands(app, options);
  add_engine_options(app, options, words);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& answered) {
    app.exit(answered);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }

  options.checking.defines = read_bindings("-D", words.defines);
  for (const auto& [name, text] : read_bindings("--in", words.inputs)) {
    options.checking.inputs.emplace(name, read_input(text));
  }
  options.output_files = read_bindings("--out", words.outputs);
  if (words.engine == "reference") options.running.engine = driver::Engine::Reference;
  if (!words.precision.empty()) {
    options.checking.precision = words.precision == "f32" ? Precision::F32 : Precision::F64;
  }
  check_combination(options);
  return options;
}

}  // namespace rosetta::mc
