#include "codegen/library/library.h"

#include "codegen/fit.h"
#include "codegen/library/description.h"
#include "codegen/library/header.h"
#include "codegen/library/link.h"
#include "codegen/library/versions.h"
#include "codegen/objects.h"
#include "ir/state.h"
#include "runtime/replace_file.h"

namespace rosetta {

namespace {

constexpr std::int64_t kWorthSharing = 1 << 20;  // bytes of weights

LibraryVersion planned(Program program, const LibraryOptions& options, const PlanOptions& planning) {
  Fitted fitted = lower_to_fit(program, options.target, options.memory, planning);
  check_footprint(program, fitted, options.threads.value_or(1));
  return {std::move(program), std::move(fitted.planned)};
}

void add_plans(const Program& program, const std::optional<Program>& start, LibraryContents& contents) {
  contents.prepared.first_slot = program.inputs.size() + program.outputs.size();
  for (const auto& [slot, offset] : contents.weights.offsets())
    contents.prepared.names[slot] = "data" + std::to_string(offset);
  const std::vector<GivenSizes> bounds = bounds_of_versions(program);
  for (std::size_t n = 0; n < bounds.size(); ++n) {
    const std::string name = n == 0 ? "" : ".version" + std::to_string(n);
    contents.versions.push_back(
        planned(narrowed(program, bounds[n]), contents.options, {name, &contents.prepared}));
  }
  if (start) contents.start = planned(*start, contents.options, {".start"});
}

std::vector<const Planned*> plans_of(const LibraryContents& contents) {
  std::vector<const Planned*> plans;
  for (const LibraryVersion& version : contents.versions) plans.push_back(&version.planned);
  for (const PreparedArrays::Array& array : contents.prepared.arrays) plans.push_back(&array.planned);
  if (contents.start) plans.push_back(&contents.start->planned);
  return plans;
}

}  // namespace

std::string describe_plans(Program program, const LibraryOptions& options) {
  const std::optional<Program> start = take_first_state(program);
  LibraryContents contents{.options = options, .weights = Weights(program)};
  add_plans(program, start, contents);
  std::string text;
  for (const Planned* plan : plans_of(contents)) text += plan->entry + "\n" + describe(*plan) + "\n";
  return text;
}

void write_library(Program program, const std::filesystem::path& path, const LibraryOptions& options) {
  const std::filesystem::path header = std::filesystem::path(path).replace_extension(".h");
  check_replaceable(path);
  check_replaceable(header);
  check_header_is_generated(header);

  const std::optional<Program> start = take_first_state(program);
  LibraryContents contents{
      .options = options, .signature = signature_of(program), .weights = Weights(program)};
  add_plans(program, start, contents);
  const bool shares = !options.weights_folder.empty() && contents.weights.bytes() >= kWorthSharing;
  if (shares) contents.weights_file = contents.weights.keep_in(options.weights_folder);
  const std::string prefix = "m_" + c_name(path.stem().string());
  const std::vector<std::string> objects = compile_objects(
      plans_of(contents), options.target, [&](llvm::Module& module) { add_description(module, contents); });

  // The header is written before the library is replaced, and takes its own place only afterwards.
  replace_file(header, [&](std::ostream& file) {
    if (file << c_header(prefix, contents.signature, options.target.cpu) << std::flush)
      link_library(objects, shares ? nullptr : &contents.weights, prefix, path);
  });
}

}  // namespace rosetta
