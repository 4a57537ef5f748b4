#include "codegen/library/runtime.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Triple.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <tuple>
#include <vector>

#include "codegen/extensions.h"
#include "codegen/library/link.h"
#include "ir/host.h"

namespace rosetta {
namespace embedded {
std::string_view library_runtime();
std::string_view library_processor_x86();
}  // namespace embedded

namespace {

static_assert(offsetof(CallState, stream) == 8 && offsetof(CallState, fault) == 16 &&
                  offsetof(CallState, fault_value) == 24 && offsetof(CallState, interrupted) == 32 &&
                  sizeof(CallState) == 56 && CallState::kNoFault == INT64_MAX,
              "runtime.ll repeats CallState");

std::int64_t bytes_of(const Argument& argument) {
  std::int64_t bytes = byte_width(argument.dtype);
  for (const std::int64_t size : argument.shape) bytes *= size;
  return bytes;
}

// The part of a library's LLVM assembly that depends on its program.
class Constants {
 public:
  explicit Constants(const LibraryContents& contents) : contents_(contents) {}

  std::string text(bool is_x86) && {
    add_sizes();
    add_arguments();
    add_slots(is_x86);
    add_checks();
    add_messages();
    add_processor_test(is_x86);
    add_plain_function();
    return std::move(text_);
  }

 private:
  void add_number(std::string_view name, std::uint64_t value) {
    text_ += fmt::format("@{} = internal constant i64 {}\n", name, value);
  }

  void add_string(std::string_view name, std::string_view value) {
    std::string escaped;
    llvm::raw_string_ostream stream(escaped);
    llvm::printEscapedString(value, stream);
    text_ += fmt::format("@{} = private constant [{} x i8] c\"{}\\00\"\n", name, value.size() + 1, escaped);
  }

  void add_table(std::string_view name, std::string_view type, std::vector<std::string> rows) {
    for (std::string& row : rows) row = fmt::format("{} {}", type, row);
    text_ += fmt::format("@{} = internal constant [{} x {}] [{}]\n", name, rows.size(), type,
                         fmt::join(rows, ", "));
  }

  void add_sizes() {
    add_number("shared_bytes", std::max<std::int64_t>(contents_.planned.arena.shared, 1));
    add_number("per_thread_bytes", contents_.planned.arena.per_thread);
    add_number("huge_page", kHugePage);
    add_number("huge_pages_from", kHugePagesFrom);
    add_number("fixed_threads", contents_.options.threads.value_or(0));
  }

  void add_arguments() {
    std::vector<std::string> rows;
    for (const Argument& argument : contents_.signature) {
      add_string(fmt::format("name{}", argument.slot), argument.name);
      rows.push_back(fmt::format("{{ ptr @name{0}, i64 {1}, i64 {0}, i64 {2}, i1 {3} }}", argument.slot,
                                 bytes_of(argument), argument.given.value, argument.has_default));
    }
    add_table("arguments", "%Argument", rows);
    add_number("argument_count", rows.size());
    add_number("input_count", std::ranges::count(contents_.signature, false, &Argument::is_output));
    add_string("manifest", manifest(contents_.signature));
  }

  // What the entry reads where the caller passes nothing: the input's data, or else zeros.
  void add_slots(bool is_x86) {
    const Program& program = contents_.program;
    std::vector<std::string> slots(program.inputs.size() + program.outputs.size(), "@zeros");
    text_ += fmt::format("@{} = external hidden constant i8\n", kDataSymbol);
    for (const auto& [slot, offset] : data_offsets(program)) {
      slots[slot] = fmt::format("getelementptr (i8, ptr @{}, i64 {})", kDataSymbol, offset);
    }
    add_table("slots", "ptr", slots);
    add_number("slot_bytes", slots.size() * sizeof(void*));

    std::int64_t zeros = sizeof(std::int64_t);
    for (const Argument& argument : contents_.signature) {
      if (argument.given.valid()) zeros = std::max(zeros, bytes_of(argument));
    }
    text_ += fmt::format("@zeros = internal global [{} x i8] zeroinitializer, align 64{}\n", zeros,
                         is_x86 ? ", code_model \"large\"" : "");
  }

  void add_checks() {
    std::vector<std::string> rows;
    for (const NodeId node : contents_.planned.checks) {
      add_string(fmt::format("fault{}", rows.size()), fault_format(node));
      rows.push_back(fmt::format("{{ i64 {}, ptr @fault{} }}", node.value, rows.size()));
    }
    add_table("checks", "%Check", rows);
  }

  // For printf, with the bad index as its argument. The source line may hold per cent signs of its own.
  [[nodiscard]] std::string fault_format(NodeId node) const {
    constexpr std::string_view kHole = "{the index}";
    const Graph& graph = contents_.program.graph;
    const bool is_index = graph[node].is<op::CheckIndex>();
    const Error fault = is_index ? index_fault(graph, node, kHole) : overflow_fault(graph, node);
    std::string format;
    for (const char byte : contents_.options.render(fault.diagnostic))
      format.append(byte == '%' ? 2 : 1, byte);
    if (is_index) format.replace(format.find(kHole), kHole.size(), "%.16g");
    return format;
  }

  void add_messages() {
    add_string("null_format", "the argument %s is null, and has no default");
    add_string("overlap_format", "the output %s overlaps the argument %s");
    add_string("memory_format", "the system refused the memory that the program needs");
    add_string("unfit_format",
               fmt::format("this processor lacks instructions of {}, which the library was compiled "
                           "for; compile it here, or with an older --cpu",
                           contents_.options.target.cpu));
  }

  void add_processor_test(bool is_x86) {
    if (!is_x86) {
      text_ += "define internal i1 @processor_is_fit() { ret i1 true }\n";
      return;
    }
    // One question per register, since each takes a virtual machine tens of microseconds.
    std::map<std::tuple<std::uint32_t, std::uint32_t, int>, std::uint32_t> needs;
    std::uint32_t state = 0;
    for (const Extension& extension : extensions_of(contents_.options.target)) {
      needs[{extension.leaf, extension.subleaf, extension.in}] |= 1U << extension.bit;
      state |= extension.saved_state;
    }
    std::vector<std::string> rows;
    for (const auto& [question, bits] : needs) {
      rows.push_back(fmt::format("{{ i32 {}, i32 {} }}", fmt::join(question, ", i32 "), bits));
    }
    text_ += embedded::library_processor_x86();
    add_table("needs", "%Need", rows);
    add_number("need_count", rows.size());
    text_ += fmt::format("@needed_state = internal constant i32 {}\n", state);
  }

  void add_plain_function() {
    const std::size_t count = contents_.signature.size();
    std::vector<std::string> parameters;
    std::string stores;
    for (std::size_t i = 0; i < count; ++i) {
      parameters.push_back(fmt::format("ptr %array{}", i));
      stores += fmt::format(
          "  %field{0} = getelementptr ptr, ptr %arrays, i64 {0}\n"
          "  store ptr %array{0}, ptr %field{0}\n",
          i);
    }
    text_ += fmt::format(
        "define i32 @m({}) {{\n"
        "  %arrays = alloca [{} x ptr]\n{}"
        "  %status = call i32 @m_call(ptr %arrays)\n"
        "  ret i32 %status\n"
        "}}\n",
        fmt::join(parameters, ", "), count, stores);
  }

  const LibraryContents& contents_;
  std::string text_;
};

}  // namespace

void emit_library(Compilation& compilation, const LibraryContents& contents) {
  llvm::Module& module = compilation.module();
  const bool is_x86 = llvm::Triple(module.getTargetTriple()).isX86();
  const std::string text = std::string(embedded::library_runtime()) + Constants(contents).text(is_x86);
  llvm::SMDiagnostic fault;
  if (llvm::parseAssemblyInto(llvm::MemoryBufferRef(text, "runtime.ll"), &module, nullptr, fault)) {
    throw InternalError(fmt::format("{}, in: {}", fault.getMessage().str(), fault.getLineContents().str()));
  }

  std::vector<llvm::Function*> exported;
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr("target-cpu", is_x86 ? "x86-64" : "generic");
    function.addFnAttr("target-features", "");
    // None of this is hot, and LLVM's quick instruction selector spares every library some milliseconds.
    function.addFnAttr(llvm::Attribute::OptimizeNone);
    function.addFnAttr(llvm::Attribute::NoInline);
    if (function.hasExternalLinkage()) exported.push_back(&function);
  }
  for (llvm::Function* function : exported)
    function->setName(contents.prefix + function->getName().substr(1).str());

  compilation.add_entry(contents.planned);
  module.getFunction(kEntryName)->setLinkage(llvm::Function::InternalLinkage);
}

}  // namespace rosetta
