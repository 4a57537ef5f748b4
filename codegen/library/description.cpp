#include "codegen/library/description.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "codegen/extensions.h"
#include "codegen/library/link.h"
#include "ir/host.h"
#include "support/library/program.h"

namespace rosetta {
namespace {

using llvm::Constant;
using Constants = std::vector<Constant*>;

constexpr std::string_view kHole = "{what the call finds}";

std::int64_t bytes_of(const Argument& argument) {
  std::int64_t bytes = byte_width(argument.dtype);
  for (const std::int64_t size : argument.shape) bytes *= size;
  return bytes;
}

// Writes the structures of support/library/program.h, field by field.
class Describer {
 public:
  Describer(llvm::Module& module, const LibraryContents& contents)
      : module_(module),
        builder_(module.getContext()),
        contents_(contents),
        program_(contents.versions.back().program) {}

  void add_program() {
    const Signature& signature = contents_.signature;
    const Target& target = contents_.options.target;
    std::uint32_t saved_state = 0;
    for (const Extension& extension : extensions_of(target)) saved_state |= extension.saved_state;
    Constants versions;
    for (const LibraryVersion& each : contents_.versions) versions.push_back(version(each));
    const Constants all_slots = slots();
    llvm::GlobalVariable* changeable_slots = global(record(all_slots));
    changeable_slots->setConstant(false);
    llvm::GlobalVariable* program = global(record({
        table(versions),
        contents_.start ? static_cast<Constant*>(global(version(*contents_.start))) : null(),
        number(contents_.options.threads.value_or(0)),
        table(sizes(signature.callers_sizes)),
        table(arguments()),
        number(signature.with_role(Argument::Role::Input).size()),
        number(signature.with_role(Argument::Role::State).size()),
        table(sizes(signature.programs_sizes)),
        table(size_checks()),
        changeable_slots,
        number(all_slots.size()),
        number(program_.inputs.size()),
        table(preparations()),
        table(weights()),
        text(contents_.weights_file),
        data(0),
        number(contents_.weights.bytes()),
        table(needs()),
        number(saved_state),
        text(target.cpu),
        text(manifest(signature)),
    }));
    program->setName("rosetta_program");
    program->setLinkage(llvm::GlobalValue::ExternalLinkage);
  }

  // The form of a function that takes its arguments in an array, with a parameter for each: so many sizes,
  // then so many pointers.
  void add_plain_function(const std::string& name, const char* array_form, std::size_t sizes,
                          std::size_t pointers) {
    llvm::Type* pointer = builder_.getPtrTy();
    std::vector<llvm::Type*> parameters(sizes, builder_.getInt64Ty());
    parameters.resize(sizes + pointers, pointer);
    auto* function =
        llvm::Function::Create(llvm::FunctionType::get(builder_.getInt32Ty(), parameters, /*isVarArg=*/false),
                               llvm::Function::ExternalLinkage, name, module_);
    // It runs before the processor is tested, so it must leave the vector registers alone.
    function->addFnAttr(llvm::Attribute::NoImplicitFloat);
    builder_.SetInsertPoint(llvm::BasicBlock::Create(module_.getContext(), "", function));
    llvm::Value* arrays = builder_.CreateAlloca(llvm::ArrayType::get(pointer, parameters.size()));
    for (llvm::Argument& parameter : function->args()) {
      llvm::Value* address = &parameter;
      if (parameter.getArgNo() < sizes)
        builder_.CreateStore(&parameter, address = builder_.CreateAlloca(parameter.getType()));
      builder_.CreateStore(address, builder_.CreateConstGEP1_64(pointer, arrays, parameter.getArgNo()));
    }
    builder_.CreateRet(builder_.CreateCall(
        module_.getOrInsertFunction(array_form, builder_.getInt32Ty(), pointer), {arrays}));
  }

 private:
  Constant* number(std::uint64_t value) { return builder_.getInt64(value); }
  Constant* null() { return llvm::Constant::getNullValue(builder_.getPtrTy()); }
  Constant* record(const Constants& fields) {
    return llvm::ConstantStruct::getAnon(module_.getContext(), fields);
  }
  Constant* table(const Constants& rows) { return record({global(record(rows)), number(rows.size())}); }
  Constant* text(std::string_view value) {
    return global(llvm::ConstantDataArray::getString(module_.getContext(), value));
  }

  llvm::GlobalVariable* global(Constant* value) {
    return new llvm::GlobalVariable(module_, value->getType(), /*isConstant=*/true,
                                    llvm::GlobalValue::PrivateLinkage, value);
  }

  Constant* arena(const Planned& planned) {
    return record({number(planned.arena.shared), number(planned.arena.per_thread)});
  }
  Constant* advanced(Constant* start, std::int64_t bytes) {
    return llvm::ConstantExpr::getGetElementPtr(builder_.getInt8Ty(), start, number(bytes));
  }
  Constant* data(std::int64_t offset) {
    return advanced(module_.getOrInsertGlobal(kDataSymbol, builder_.getInt8Ty()), offset);
  }

  Constant* version(const LibraryVersion& version) {
    const SizeTable& sizes = version.program.graph.axes.sizes;
    const bool has_sizes = !std::ranges::all_of(
        sizes.rules(), [](const SizeRule& rule) { return rule.kind == SizeRule::Kind::Constant; });
    Constants rules;
    Constants most;
    for (const SizeRule& rule : sizes.rules().first(has_sizes ? sizes.rules().size() : 0)) {
      most.push_back(number(sizes.most(SizeId(rules.size()))));
      rules.push_back(record({number(static_cast<std::int64_t>(rule.kind)), number(rule.a), number(rule.b)}));
    }
    Constants checks;
    for (const NodeId node : version.planned.checks)
      checks.push_back(record({number(node.value), text(fault_format(version.program, node))}));
    Constants prepared;
    for (const std::size_t array : version.planned.prepared) prepared.push_back(number(array));
    return record({module_.getFunction(version.planned.entry), arena(version.planned), table(rules),
                   global(record(most)), table(checks), table(prepared)});
  }

  Constants sizes(const std::vector<SizeArgument>& arguments) {
    Constants rows;
    for (const SizeArgument& size : arguments)
      rows.push_back(record({text(size.axis), number(size.size.value), number(size.most)}));
    return rows;
  }

  Constants size_checks() {
    const std::vector<Argument>& arrays = contents_.signature.arrays;
    Constants rows;
    for (const SizeCheck& check : program_.size_checks) {
      Diagnostic fault = check.fault;
      fault.message += kHole;
      const std::string message = contents_.options.render(fault);
      const std::size_t hole = message.find(kHole);
      const std::int64_t defaulted =
          check.unless_passed.valid()
              ? std::ranges::find(arrays, check.unless_passed.index(), &Argument::slot) - arrays.begin()
              : -1;
      rows.push_back(record({number(check.lesser.value), number(check.greater.value), number(defaulted),
                             text(message.substr(0, hole)), text(message.substr(hole + kHole.size()))}));
    }
    return rows;
  }

  Constants arguments() {
    Constants rows;
    for (const Argument& argument : contents_.signature.arrays) {
      Constants sizes;
      for (const SizeId size : argument.sizes) sizes.push_back(number(size.value));
      rows.push_back(record(
          {text(argument.name), number(sizes.empty() ? bytes_of(argument) : byte_width(argument.dtype)),
           table(sizes), number(argument.slot), number(argument.given.value), number(argument.has_default)}));
    }
    return rows;
  }

  // Each input's data, or else zeros; then room for each prepared array.
  Constants slots() {
    std::int64_t bytes = sizeof(std::int64_t);
    for (const Argument& argument : contents_.signature.arrays) {
      if (argument.given.valid()) bytes = std::max(bytes, bytes_of(argument));
    }
    Constants rows(contents_.prepared.first_slot, zeros(bytes));
    for (const auto& [slot, offset] : contents_.weights.offsets()) rows[slot] = data(offset);
    constexpr std::int64_t kHeader = library::Preparation::kHeader;
    for (const PreparedArrays::Array& array : contents_.prepared.arrays)
      rows.push_back(advanced(zeros(kHeader + array.bytes), kHeader));
    return rows;
  }

  Constant* zeros(std::int64_t bytes) {
    llvm::GlobalVariable* zeros =
        global(Constant::getNullValue(llvm::ArrayType::get(builder_.getInt8Ty(), bytes)));
    zeros->setConstant(false);  // so that it takes no room in the file
    zeros->setAlignment(llvm::Align(64));
    if (llvm::Triple(module_.getTargetTriple()).isX86()) zeros->setCodeModel(llvm::CodeModel::Large);
    return zeros;
  }

  Constants preparations() {
    Constants rows;
    for (const auto& [slot, bytes, key, planned] : contents_.prepared.arrays)
      rows.push_back(record(
          {module_.getFunction(planned.entry), arena(planned), number(slot), number(bytes), number(key)}));
    return rows;
  }

  Constants weights() {
    Constants rows;
    for (const auto& [slot, offset] : contents_.weights.offsets())
      rows.push_back(record({number(slot), number(offset)}));
    return rows;
  }

  // For printf, with the bad index as its argument. The source line may hold per cent signs of its own.
  [[nodiscard]] std::string fault_format(const Program& program, NodeId node) const {
    std::string format;
    for (const char byte : contents_.options.render(fault_at(program, node, kHole).diagnostic))
      format.append(byte == '%' ? 2 : 1, byte);
    if (program.graph[node].is<op::CheckIndex>()) format.replace(format.find(kHole), kHole.size(), "%.16g");
    return format;
  }

  // One for each register, since a question takes a virtual machine tens of microseconds.
  Constants needs() {
    std::map<std::tuple<std::uint32_t, std::uint32_t, int>, std::uint64_t> questions;
    for (const Extension& extension : extensions_of(contents_.options.target))
      questions[{extension.leaf, extension.subleaf, extension.in}] |= std::uint64_t{1} << extension.bit;
    Constants rows;
    for (const auto& [question, bits] : questions) {
      const auto& [leaf, subleaf, in] = question;
      rows.push_back(record({number(leaf), number(subleaf), number(in), number(bits)}));
    }
    return rows;
  }

  llvm::Module& module_;
  llvm::IRBuilder<> builder_;
  const LibraryContents& contents_;
  const Program& program_;  // for the greatest sizes
};

}  // namespace

void add_description(llvm::Module& module, const LibraryContents& contents) {
  Describer describer(module, contents);
  describer.add_program();
  const Signature& signature = contents.signature;
  describer.add_plain_function(kPlainFunctionSymbol, "rosetta_call", signature.callers_sizes.size(),
                               signature.arrays.size() + signature.programs_sizes.size());
  describer.add_plain_function("rosetta_start", "rosetta_start_call", 0,
                               signature.with_role(Argument::Role::State).size());
}

}  // namespace rosetta
