#include <fmt/format.h>

#include <algorithm>

#include "ir/check/chosen_sizes.h"
#include "ir/check/primitives/agreement.h"
#include "ir/check/statements/statements.h"

namespace rosetta::check {
namespace {

using Mode = CheckOptions::Mode;

// Makes the value of one declared input, from the caller's data, its default, or each call's argument.
class InputReader {
 public:
  InputReader(Context& cx, const syntax::Declaration& declaration)
      : cx_(cx), declaration_(declaration), name_(declaration.name) {}

  // Takes the sizes of the leaf's axes from whatever the caller says of it, and reads its data.
  void read_supplied(const std::string& leaf, const AxisOrder& axes) {
    if (!cx_.interface.input_names.insert(leaf).second) {
      throw Error("repeated-name", fmt::format("`{}` is an input already", leaf), name_.span);
    }
    const CheckOptions& options = cx_.options;
    if (const auto shape = options.shapes.find(leaf); shape != options.shapes.end()) {
      size_from_input(axes, shape->second, fmt::format("the argument {}", leaf));
      is_resized_ = true;
    }
    auto supplied = options.inputs.find(leaf);
    if (supplied == options.inputs.end()) supplied = options.inputs.find(name_.text);
    if (supplied == options.inputs.end()) return;

    const auto* path = std::get_if<std::filesystem::path>(&supplied->second);
    Array data = path != nullptr ? read_file(*path, leaf, axes, supplied->first != leaf)
                                 : std::get<Array>(supplied->second);
    if (path == nullptr && data.shape().empty()) data = repeated(data, axes);
    size_from_input(axes, data.shape(),
                    path != nullptr ? path->string() : fmt::format("the data for {}", leaf));
    try {
      data_[leaf] = data.converted(dtype());
    } catch (const Error& error) {
      throw Error(error.diagnostic.name, fmt::format("`{}` is declared `int`, but {}", leaf, error.what()),
                  name_.span);
    }
    is_resized_ = true;
  }

  // A default that was written for other sizes than the caller's is no default.
  [[nodiscard]] bool is_outgrown(const Operand& given, const ArrayType& type) const {
    const Tensor* vector = given.value.tensor();
    if (vector == nullptr || vector->type.real.size() != 1 || !cx_.ledger[vector->type.real[0]].unnamed)
      return false;
    const auto is_sized = [&](AxisId axis) { return cx_.ledger[axis].sized && cx_.ledger.is_fixed(axis); };
    const auto is_overridden = [&](AxisId axis) { return cx_.ledger[axis].overridden; };
    return (is_resized_ || (cx_.is_library() && std::ranges::any_of(type.real, is_overridden))) &&
           std::ranges::all_of(type.real, is_sized) &&
           cx_.graph.axes.volume(type.axes()) != cx_.graph.axes.size(vector->type.real[0]);
  }

  // `like` has no valid node if there is no default.
  Tensor make(const std::string& leaf, const Tensor& like) {
    const NodeId fallback = like.node.valid() ? default_value(leaf, like) : NodeId{};
    const auto data = data_.find(leaf);
    for (const AxisId axis : like.type.real) {
      if (!cx_.ledger.is_padded(axis)) continue;
      throw Error("varying-axis",
                  fmt::format("the input `{}` cannot have axis {}, whose size a loop counts", leaf,
                              cx_.say.name(axis)),
                  name_.span);
    }
    if (data == data_.end() && fallback.valid() && !cx_.is_library()) {
      for (const auto& [axes, size] : default_sizes)
        choose_size(cx_, axes, size, "the default of " + leaf, name_.span);
      return {fallback, like.type};
    }
    if (data == data_.end() && cx_.options.mode == Mode::Run) {
      Fault(
          "missing-input", name_.span,
          fmt::format(
              "the input `{0}` has no data; run with `--in {0}=FILE`, or give it a default with `input … ←`",
              leaf))
          .note("A declaration with no value is an input.")
          .raise();
    }
    for (const AxisId axis : like.type.real) assume_size(axis);

    Input input{.port = {leaf, like.type.real, {}, name_.span}, .dtype = dtype()};
    if (data != data_.end()) input.data = data->second;
    const InputId id(cx_.program.inputs.size());
    const NodeId argument = cx_.add_input(std::move(input));
    if (cx_.is_library()) limit_default(leaf, like.type.real, id);
    if (data != data_.end() || !fallback.valid()) return {argument, like.type};
    const NodeId is_given = cx_.add_input({.role = Input::Role::Given,
                                           .port = {.name = leaf, .span = name_.span},
                                           .dtype = DType::I64,
                                           .argument = id});
    return {cx_.graph.map(ScalarOp::Where, {is_given, argument, fallback}), like.type};
  }

  std::vector<std::pair<AxisOrder, std::int64_t>> default_sizes;  // see Interface

 private:
  void size_from_input(const AxisOrder& axes, const std::vector<std::int64_t>& shape,
                       const std::string& source) {
    size_from_data(cx_, axes, shape, source, name_.span);
    for (std::size_t at = 0; at < axes.size(); ++at) {
      if (!cx_.ledger.is_fixed(axes[at])) choose_size(cx_, {axes[at]}, shape[at], source, name_.span);
    }
  }

  // A default, or data that stand in for one, serves only calls of its own sizes.
  void limit_default(const std::string& leaf, const AxisOrder& axes, InputId input) {
    auto filled = default_sizes;
    if (const auto data = data_.find(leaf); data != data_.end()) {
      filled.clear();
      for (std::size_t at = 0; at < axes.size(); ++at) {
        if (!cx_.ledger.is_fixed(axes[at]))
          filled.emplace_back(AxisOrder{axes[at]}, data->second.shape()[at]);
      }
    }
    for (const auto& [along, size] : filled) {
      const SizeId varying = cx_.ledger.volume(along);
      const SizeId fixed = cx_.graph.axes.sizes.constant(size);
      const Diagnostic fault{"data-size",
                             fmt::format("the default of `{}` serves only calls that have {} along {}", leaf,
                                         size, cx_.say.axes(along)),
                             name_.span};
      cx_.program.size_checks.insert(cx_.program.size_checks.end(),
                                     {{varying, fixed, fault, input}, {fixed, varying, fault, input}});
      cx_.interface.sizes_of_defaults.try_emplace(varying, size);
    }
  }

  [[nodiscard]] DType dtype() const {
    return declaration_.is_int ? DType::I64 : cx_.program.dtype(Element::Real);
  }

  Array read_file(const std::filesystem::path& path, const std::string& leaf, const AxisOrder& axes,
                  bool among_others) {
    LoadRequest request = request_for(cx_, axes);
    request.path = path;
    request.variable = leaf;
    if (among_others) request.selectors = {leaf};
    if (declaration_.is_int) request.real = DType::F64;
    return read_data(cx_, request, name_.span).array;
  }

  Array repeated(const Array& number, const AxisOrder& axes) {
    if (axes.empty()) return number;
    for (const AxisId axis : axes) cx_.ledger.size(axis, name_.span);
    const Array one = number.converted(dtype());
    std::vector<std::int64_t> shape = cx_.graph.axes.shape(axes);
    for (std::size_t at = 0; at < axes.size(); ++at) {
      const auto chosen = cx_.program.chosen.find(cx_.ledger[axes[at]].size);
      if (chosen != cx_.program.chosen.end()) shape[at] = chosen->second;
    }
    const Array all(dtype(), std::move(shape));
    visit_dtype(dtype(), [&]<typename T>(T) { std::ranges::fill(all.elements<T>(), one.elements<T>()[0]); });
    return all;
  }

  void assume_size(AxisId axis) {
    const auto later = cx_.options.later_sizes.find(cx_.ledger.name(axis));
    if (!cx_.ledger.find_size(axis) && later != cx_.options.later_sizes.end())
      cx_.ledger.set_size(axis, later->second, cx_.ledger[axis].declared);
    if (!cx_.ledger.find_size(axis) && cx_.options.assumed_size) {
      cx_.ledger.set_size(axis, *cx_.options.assumed_size, cx_.ledger[axis].declared);
      cx_.ledger.name_size(axis, "N_" + cx_.ledger.name(axis));
    }
    cx_.ledger.size(axis, declaration_.axes ? declaration_.axes->span : name_.span);
  }

  NodeId default_value(const std::string& leaf, const Tensor& given) {
    if (!declaration_.is_int) return cx_.graph.as_real(given.node);
    if (cx_.is_whole(given.node)) return given.node;
    Fault("not-whole", declaration_.value->span,
          fmt::format(
              "`{}` is declared `int`, but its default is real; write whole numbers with digits alone", leaf))
        .raise();
  }

  Context& cx_;
  const syntax::Declaration& declaration_;
  const syntax::Name& name_;
  std::map<std::string, Array> data_;  // by leaf
  bool is_resized_ = false;
};

// Lets a vector or a file fill varying axes while it lives, and then tells the reader of their sizes.
class ReadingDefault {
 public:
  ReadingDefault(Context& cx, InputReader& reader) : sizes_(cx.interface.default_sizes), reader_(reader) {
    sizes_.emplace();
  }
  ReadingDefault(const ReadingDefault&) = delete;
  ReadingDefault& operator=(const ReadingDefault&) = delete;
  ~ReadingDefault() { reader_.default_sizes = *std::exchange(sizes_, std::nullopt); }

 private:
  decltype(Interface::default_sizes)& sizes_;
  InputReader& reader_;
};

}  // namespace

Value read_input(Context& cx, Scope& scope, const syntax::Declaration& declaration,
                 const std::optional<ArrayType>& type, record::ExprId& given) {
  const std::string& name = declaration.name.text;
  if (scope.is_function() || cx.open_blocks > 0) {
    throw Error(
        "top-level-only",
        fmt::format(
            "`{}` has no value, so it is an input, which stands only at the top level; give it one with `←`",
            name),
        declaration.name.span);
  }
  InputReader reader(cx, declaration);
  Value like;
  if (type) {
    reader.read_supplied(name, type->real);
    like = Tensor{.type = *type};
  }
  if (declaration.value) {
    const ReadingDefault reading(cx, reader);
    const Operand fallback = declared_value(cx, scope, declaration, type);
    given = fallback.expr;
    if (!type) {
      like = fallback.value;
      for (const NamedTensor& leaf : named_leaves(like, name))
        reader.read_supplied(leaf.name, leaf.tensor.type.real);
      cx.interface.input_names.insert(name);
    } else if (!reader.is_outgrown(fallback, *type)) {
      like = conform(cx, fallback, like,
                     {.subject = fmt::format("`{}` is declared", name), .span = declaration.axes->span});
    }
  }
  std::vector<NodeId> nodes;
  for (const NamedTensor& leaf : named_leaves(like, name))
    nodes.push_back(reader.make(leaf.name, leaf.tensor).node);
  return with_nodes(like, nodes);
}

void note_input(Context& cx, const syntax::Name& name, const Value& variables) {
  for (NamedTensor& leaf : named_leaves(variables, name.text)) {
    cx.known_values.note_default(leaf.tensor.node);
    leaf.tensor.span = name.span;
    cx.interface.inputs.push_back(std::move(leaf));
  }
}

void check_supplied(Context& cx) {
  const auto check = [&](const std::string& name) {
    if (cx.interface.input_names.contains(name)) return;
    cx.report(
        {"unknown-input", fmt::format("the program has no input {}; it has {}", name,
                                      cx.interface.input_names.empty()
                                          ? "none"
                                          : fmt::to_string(fmt::join(cx.interface.input_names, ", ")))});
  };
  for (const auto& input : cx.options.inputs) check(input.first);
  for (const auto& shape : cx.options.shapes) check(shape.first);
}

}  // namespace rosetta::check
