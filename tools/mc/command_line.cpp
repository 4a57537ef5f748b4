#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <array>

#include "codegen/target.h"
#include "tools/driver/memory_option.h"
#include "tools/driver/process.h"
#include "tools/mc/arguments.h"
#include "tools/mc/options.h"
#include "tools/mc/overlay.h"

namespace rosetta::mc {
namespace {

constexpr const char* kExamples = R"(Examples:
  mc model.m                              run, and print the outputs
  mc model.m -D batch=64 --in X=x.npy --in η=0.01 --out Y=y.npy
  mc model.m --check                      the ledger, and every name's type
  mc --fmt model.m                        turn ASCII into glyphs, and indent
  mc --fix model.m                        bracket refused lines, keeping their meaning
  mc model.m -o model.so                  a C library, and its header
  mc model.m --emit=latex                 the program as mathematics
  mc stones/*.m --emit=html -o page.html  all the faces, on one page

Exit status: 0, 1 for a fault in the program or its data, 2 for a wrong command line.)";

// What needs more reading than CLI11 gives it.
struct Words {
  std::vector<std::string> defines;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> shapes;
  std::string engine;
  std::string precision;
  std::string overlay;
};

// Giving an option's form keeps CLI11 from listing its type, and all that it excludes, in the help.
CLI::Option* add_flag(CLI::App& app, const char* flag, bool& into, const char* help) {
  return app.add_flag(flag, into, help)->option_text(" ");
}

CLI::Option* add_choice(CLI::App& app, const char* flag, std::string& into,
                        const std::vector<std::string>& choices, const char* help) {
  return app.add_option(flag, into, help)
      ->check(CLI::IsMember(choices))
      ->option_text(fmt::to_string(fmt::join(choices, "|")));
}

// One word each time that it is given, so that the program's name may follow.
CLI::Option* add_repeated(CLI::App& app, const char* flag, std::vector<std::string>& into, const char* form,
                          const char* help) {
  return app.add_option(flag, into, help)->option_text(form)->allow_extra_args(false);
}

void add_data_options(CLI::App& app, Options& options, Words& words) {
  app.option_defaults()->group("Data");
  add_repeated(app, "--in", words.inputs, "NAME=FILE|NUMBER", "Give an input its data");
  add_repeated(app, "--out", words.outputs, "NAME=FILE", "Write an output to a file, instead of printing it");
  add_repeated(app, "-D", words.defines, "NAME=VALUE",
               "Override an axis's size, or a name's first plain number or text");
  app.add_flag("--no-dropout", options.checking.no_dropout, "Have `dropout` keep every element");
}

void add_embedding_options(CLI::App& app, Options& options, Words& words) {
  app.option_defaults()->group("For other tools");
  add_repeated(app, "--shape", words.shapes, "NAME=N,...", "Size an input's axes, without giving it data");
  app.add_option("--assume-size", options.checking.assumed_size, "The size of inputs' axes that have none")
      ->check(CLI::PositiveNumber)
      ->option_text("N");
  app.add_option("--stdin-name", options.stdin_name,
                 "Take standard input for this file, in messages and paths")
      ->option_text("FILE");
  app.add_option("--overlay", words.overlay,
                 "Read copies of the program's files from here, by their full paths")
      ->check(CLI::ExistingDirectory)
      ->option_text("FOLDER");
  app.add_option("--data", options.data_file, "With --emit=stablehlo, save any data that its arguments need")
      ->option_text("FILE");
  app.add_option("--weights-in", options.weights_folder,
                 "Keep a library's weights in a file there, for others to share")
      ->option_text("FOLDER");
  add_flag(app, "--function", options.function,
           "With --emit=stablehlo, plan or cost, do as a library would: take every input, and print nothing");
  add_flag(app, "--start", options.start,
           "With --emit=stablehlo, write what gives the state its first values");
}

void add_commands(CLI::App& app, Options& options) {
  app.option_defaults()->group("What to do");
  auto* json = add_flag(app, "--json", options.json, "Print the outputs as one JSON object");
  auto* check = add_flag(app, "--check", options.check, "Only check, and print the ledger and the types");
  auto* format =
      add_flag(app, "--fmt", options.format, "Rewrite the files with glyphs; with --check, only list them");
  auto* fix = app.add_flag("--fix{keep}", options.fix,
                           "Bracket refused lines as M reads them, or with --fix=school as school does")
                  ->check(CLI::IsMember({"keep", "school"}))
                  ->option_text(" ");
  auto* emit = add_choice(app, "--emit", options.emit,
                          {"latex", "m", "dot", "svg", "ncd", "trace", "html", "cost", "signature", "ir",
                           "plan", "llvm", "asm", "stablehlo"},
                          "Write a face of the program, or a stage of the compiler");
  auto* destination = app.add_option("-o", options.destination, "Compile to a library, or write --emit here")
                          ->option_text("FILE");
  add_flag(app, "--vjp", options.vjp, "Compile the backward pass: from the outputs' adjoints to the inputs'");
  add_flag(app, "--residuals", options.residuals,
           "Have the forward pass give, or with --vjp the backward one take, what is dear to recompute");
  add_repeated(app, "--wrt", options.differentiated, "NAME,...", "Find the adjoints of these inputs alone")
      ->delimiter(',')
      ->transform(standard_name);
  add_flag(app, "--watch", options.watch, "Write --emit again whenever its source is saved")
      ->needs(emit, destination);
  add_flag(app, "--lsp", options.lsp, "Be an editor's language server, on standard input and output")
      ->excludes(json, check, format, fix, emit, destination);
  json->excludes(check, format, emit, destination);
  check->excludes(emit, destination);
  format->excludes(emit, destination);
  fix->excludes(json, format, emit, destination);
}

void add_face_options(CLI::App& app, FaceOptions& face) {
  app.option_defaults()->group("Faces");
  const auto add_names = [&](const char* flag, std::vector<std::string>& into, const char* help) {
    return add_repeated(app, flag, into, "NAME,...", help)->delimiter(',')->transform(standard_name);
  };
  const std::array added = {
      add_choice(app, "--math", face.math, {"index", "matrix", "ledger", "short"},
                 "The style of mathematics"),
      add_flag(app, "--standalone", face.standalone, "Wrap the LaTeX in a whole document"),
      add_names("--only", face.only, "Show the statements that assign these names"),
      add_names("--derivative", face.derivatives, "Add the adjoint equations for these names"),
      add_names("--weights", face.weights, "Draw and count these names as weights"),
      add_flag(app, "--fused", face.fused, "Shade the circuit's kernels, as the compiler fuses them"),
  };
  for (CLI::Option* option : added) option->needs("--emit");
}

void add_engine_options(CLI::App& app, Options& options, Words& words) {
  app.option_defaults()->group("How to run");
  add_choice(app, "--engine", words.engine, {"jit", "reference", "xla"},
             "Compiled code, the slow interpreter that checks it, or XLA on any device that JAX has");
  add_repeated(app, "--shard", options.running.xla.sharded, "AXIS",
               "With XLA, spread this axis over the devices")
      ->transform(standard_name);
  add_choice(app, "--precision", words.precision, {"f32", "f64"}, "Override the program's precision");
  app.add_option("--threads", options.running.threads, "By default, OMP_NUM_THREADS or the usable cores")
      ->check(CLI::Range(1, driver::kMaxThreads))
      ->option_text("N");
  app.add_option_function<std::string>(
         "--memory",
         [&options](const std::string& size) {
           options.running.memory = driver::read_bytes(size);
           if (!options.running.memory) throw CLI::ValidationError(driver::kMemoryUsage);
         },
         driver::kMemoryHelp)
      ->option_text("SIZE");
  app.add_option("--cpu", options.running.cpu, "native, or a name such as x86-64-v3")->option_text("NAME");
  app.add_option("--force", options.running.forced, "Make one of the planner's choices, as in tile.batch=64")
      ->option_text("NAME=VALUE,...")
      ->delimiter(',')
      ->allow_extra_args(false);
}

std::string version() {
  return fmt::format("mc {} (LLVM {}, CPU {})", ROSETTA_VERSION, llvm_version(), find_target("native").cpu);
}

}  // namespace

std::optional<Options> parse_command_line(int argc, const char* const* argv) {
  Options options;
  Words words;
  CLI::App app("Compiles and runs programs in M, an array notation for machine learning with named axes.",
               "mc");
  app.footer(kExamples);
  app.set_version_flag("--version", version, "Print the versions and this CPU's name, and exit");
  app.add_option("program", options.files, "A file of M, or - for standard input")->option_text("FILE");
  add_data_options(app, options, words);
  add_commands(app, options);
  add_face_options(app, options.face);
  add_engine_options(app, options, words);
  add_embedding_options(app, options, words);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& answered) {
    app.exit(answered);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  if (options.files.empty() != options.lsp)
    throw UsageError(options.lsp ? "--lsp takes no program: the editor sends it" : "program is required");

  options.checking.defines = read_bindings("-D", words.defines);
  for (const auto& [name, text] : read_bindings("--in", words.inputs)) {
    options.checking.inputs.emplace(name, read_input(text));
  }
  for (const auto& [name, text] : read_bindings("--shape", words.shapes)) {
    options.checking.shapes.emplace(name, read_shape(text));
  }
  if (!words.overlay.empty()) options.overlay = std::make_shared<Overlay>(words.overlay);
  options.checking.files = options.overlay.get();
  options.output_files = read_bindings("--out", words.outputs);
  if (words.engine == "reference") options.running.engine = driver::Engine::Reference;
  if (words.engine == "xla") options.running.engine = driver::Engine::Xla;
  if (!words.precision.empty()) {
    options.checking.precision = words.precision == "f32" ? Precision::F32 : Precision::F64;
  }
  const bool is_library = options.emit.empty() ? !options.destination.empty() : options.emits_stage();
  if (options.residuals && (!is_library || options.emit == "stablehlo"))
    throw UsageError("--residuals makes a library: give it with -o NAME.so");
  if (!options.differentiated.empty() && !options.vjp && !options.residuals)
    throw UsageError("--wrt needs --vjp or --residuals");
  check_combination(options);
  return options;
}

}  // namespace rosetta::mc
