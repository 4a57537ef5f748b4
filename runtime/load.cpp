#include "runtime/load.h"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "base/error.h"
#include "runtime/formats/assemble.h"
#include "runtime/formats/format.h"
#include "runtime/formats/idx.h"
#include "runtime/formats/npy.h"
#include "runtime/formats/npz.h"
#include "runtime/formats/safetensors.h"
#include "runtime/formats/table/read.h"
#include "runtime/formats/text.h"

namespace rosetta {
namespace {

using formats::Format;
using formats::InputFile;
using formats::Tensor;

// A file of keyed tensors, kept open with its header parsed.
struct OpenArchive {
  OpenArchive(const std::filesystem::path& path, Format format)
      : file(path),
        archive(format == Format::Npz ? formats::open_npz(file) : formats::open_safetensors(file)),
        keys(formats::index_keys(*archive)) {}

  InputFile file;
  std::unique_ptr<formats::Archive> archive;
  formats::KeyIndex keys;
};

Tensor open_only_tensor(const InputFile& file, Format format) {
  if (format == Format::Npy) return formats::open_npy(formats::stream_range(file, 0, file.size()));
  if (format == Format::Other) return formats::open_idx(file);
  return {.shape = {file.size()}, .data = formats::stream_range(file, 0, file.size())};
}

Array load_only_tensor(const LoadRequest& request, Format format) {
  const InputFile file(request.path);
  if (!request.texts.empty()) {
    throw Error("file-key", fmt::format("it holds one array, and takes no key such as {}",
                                        formats::in_quotes(request.texts.front())));
  }
  const formats::Pieces whole{.keys = {""}, .stacked = std::vector<std::int64_t>(request.axes.size())};
  return formats::assemble(whole, request,
                           [&](const std::string&) { return open_only_tensor(file, format); });
}

// All that decides a request's result. The variable's name counts only where it may serve as a key.
std::vector<std::string> signature(const LoadRequest& request, Format format) {
  const bool has_keys = format != Format::Npy && format != Format::Bytes && format != Format::Other;
  std::vector<std::string> parts = {
      request.path.string(), has_keys && request.texts.empty() ? request.variable : "",
      request.real == DType::F32 ? "f32" : "f64", formats::bracketed_names(request.axes),
      request.label_axis ? request.label_axis->name : ""};
  parts.insert(parts.end(), request.texts.begin(), request.texts.end());
  return parts;
}

}  // namespace

struct Loader::State {
  Array read(const LoadRequest& request, Format format);
  Array read_keyed(const LoadRequest& request, Format format);

  std::map<std::filesystem::path, OpenArchive> archives;
  std::map<std::vector<std::string>, Array> loaded;
};

Array Loader::State::read(const LoadRequest& request, Format format) {
  if (format == Format::Csv || format == Format::Tsv)
    return formats::read_table(InputFile(request.path), request);
  if (request.label_axis) {
    throw formats::malformed(
        fmt::format("it holds no text for load[{}] to turn into coordinates; only .csv and .tsv files do",
                    request.label_axis->name));
  }
  if (format == Format::Pickle) {
    throw formats::malformed(
        "pickles are never loaded, since they can run code; save it as .safetensors or .npz");
  }
  if (format == Format::Npz || format == Format::Safetensors) return read_keyed(request, format);
  return load_only_tensor(request, format);
}

Array Loader::State::read_keyed(const LoadRequest& request, Format format) {
  constexpr std::size_t kMostOpen = 64;  // a process has only so many descriptors
  if (archives.size() == kMostOpen && !archives.contains(request.path)) archives.clear();
  const OpenArchive& open = archives.try_emplace(request.path, request.path, format).first->second;
  return formats::assemble(formats::find_pieces(open.keys, request), request,
                           [&](const std::string& key) { return open.archive->open(key); });
}

Loader::Loader() : state_(std::make_unique<State>()) {}
Loader::Loader(Loader&&) noexcept = default;
Loader& Loader::operator=(Loader&&) noexcept = default;
Loader::~Loader() = default;

Array Loader::load(const LoadRequest& request) try {
  const Format format = formats::format_of(request.path);
  std::vector<std::string> key = signature(request, format);
  const auto known = state_->loaded.find(key);
  if (known != state_->loaded.end()) return known->second;
  return state_->loaded.emplace(std::move(key), state_->read(request, format)).first->second;
} catch (const Error& error) {
  throw Error(error.diagnostic.name, fmt::format("{}: {}", request.path.string(), error.what()));
}

}  // namespace rosetta
