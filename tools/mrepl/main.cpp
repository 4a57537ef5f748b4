#include <unistd.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <string>
#include <utility>

#include "codegen/threads.h"
#include "tools/driver/memory_option.h"
#include "tools/driver/process.h"
#include "tools/mrepl/repl.h"
#include "tools/mrepl/terminal/editor.h"
#include "tools/mrepl/terminal/signals.h"

namespace rosetta::repl {
namespace {

class PipedLines : public LineSource {
 public:
  Line read(bool /*continues*/) override {
    Line line{.kind = Line::Kind::Copied};
    if (!std::getline(std::cin, line.text)) return {.kind = Line::Kind::End};
    if (line.text.ends_with('\r')) line.text.pop_back();
    return line;
  }
};

int converse(Sources& sources, Options options) {
  pin_threads_when_running();
  if (isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0) {
    PipedLines lines;
    const int status = Repl(sources, options, "<stdin>").converse(lines);
    if (!std::cout.flush()) throw Error("file-write", "cannot write to standard output");
    return status;
  }
  catch_signals();
  options.running.watch = aim_interrupts;
  Repl repl(sources, options, "<typed>");
  std::cout << "Rosetta M " ROSETTA_VERSION ". Type :help for the glyphs, or Ctrl-D to leave.\n";
  repl.converse(*open_editor([&](std::string_view typed) { return complete(typed, repl.vocabulary()); }));
  return driver::kSuccess;
}

int obey(int argc, const char* const* argv, Sources& sources) {
  Options options;
  std::string engine;
  std::string precision;
  CLI::App app("Runs M a statement at a time. At the prompt, :help lists the glyphs and commands.", "mrepl");
  app.footer("With piped input, the exit status is 1 if any statement failed.");
  app.set_version_flag("--version", "mrepl " ROSETTA_VERSION);
  app.add_option("program", options.file, "A file of M to start from")->option_text("FILE");
  app.add_option("--engine", engine, "Compiled code, or the slow interpreter that checks it")
      ->check(CLI::IsMember({"jit", "reference"}));
  app.add_option("--precision", precision, "Override the session's precision")
      ->check(CLI::IsMember({"f32", "f64"}));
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
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? driver::kSuccess : driver::kWrongCommandLine;
  }
  if (engine == "reference") options.running.engine = driver::Engine::Reference;
  if (options.running.memory && options.running.engine != driver::Engine::Jit) {
    std::cerr << "mrepl: --memory is for compiled code, not --engine=reference\n";
    return driver::kWrongCommandLine;
  }
  if (!precision.empty()) options.checking.precision = precision == "f32" ? Precision::F32 : Precision::F64;
  return converse(sources, options);
}

}  // namespace
}  // namespace rosetta::repl

int main(int argc, char** argv) {
  rosetta::Sources sources;
  return rosetta::driver::reporting_faults(sources, [&] {
    return rosetta::driver::with_large_stack([&] { return rosetta::repl::obey(argc, argv, sources); });
  });
}
