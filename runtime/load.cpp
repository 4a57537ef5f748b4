#include "runtime/load.h"

#include <fmt/format.h>

#include <functional>
#include <map>
#include <string_view>
#include <utility>

#include "runtime/formats/assemble.h"
#include "runtime/formats/format.h"
#include "runtime/formats/idx.h"
#include "runtime/formats/keyed_files.h"
#include "runtime/formats/npy.h"
#include "runtime/formats/table/read.h"
#include "runtime/formats/text.h"
#include "runtime/header_loader.h"

namespace rosetta {
namespace {

using formats::Extent;
using formats::Format;
using formats::InputFile;
using formats::Pieces;
using formats::Tensor;

Tensor open_only_tensor(const InputFile& file, Format format) {
  if (format == Format::Npy) return formats::open_npy(formats::stream_range(file, 0, file.size()));
  if (format == Format::Other) return formats::open_idx(file);
  return {.shape = {file.size()}, .data = formats::stream_range(file, 0, file.size())};
}

Array load_only_tensor(const LoadRequest& request, Format format, Extent extent) {
  const InputFile file(request.path);
  if (format == Format::Bytes && (request.axes.size() > 1 || !request.selectors.empty())) {
    throw Error("file-shape",
                "it is read as one vector of bytes; if it holds a table, give it a name that ends in .csv");
  }
  if (!request.selectors.empty()) {
    throw Error("file-key", fmt::format("it holds one array, and takes no key such as {}",
                                        formats::in_quotes(request.texts().front())));
  }
  const Pieces whole{.keys = {""}, .stacked = std::vector<std::int64_t>(request.axes.size())};
  return formats::assemble(whole, request, extent,
                           [&](const std::string&) { return open_only_tensor(file, format); });
}

void check_binary_request(const LoadRequest& request, Format format) {
  if (request.label_axis) {
    throw formats::malformed(
        fmt::format("it holds no text for load[{}] to turn into coordinates; only .csv and .tsv files do",
                    request.label_axis->name));
  }
  if (format == Format::Pickle) {
    throw formats::malformed(
        "pickles are never loaded, since they can run code; save it as .safetensors or .npz");
  }
  if (format != Format::Bytes && request.texts().size() < request.selectors.size())
    throw Error("file-key", "it has no columns for a number to choose; only .csv and .tsv files do");
}

// All that decides a request's result.
struct Signature {
  using NameAndLabels = std::pair<std::string, std::vector<std::string>>;

  Signature(const LoadRequest& request, std::vector<Selector> chosen)
      : path(request.path),
        selectors(std::move(chosen)),
        real(request.real),
        keeps_narrow(request.keeps_narrow) {
    for (const DeclaredAxis& axis : request.axes) axes.emplace_back(axis.name, axis.labels);
    if (request.label_axis) labels = request.label_axis->labels;
  }
  friend auto operator<=>(const Signature&, const Signature&) = default;

  std::string path;
  std::vector<Selector> selectors;
  DType real;
  bool keeps_narrow;
  std::vector<NameAndLabels> axes;
  std::vector<std::string> labels;
  std::string variable;               // only in a table, where it may be a heading
  std::vector<std::int64_t> stacked;  // as in Pieces
};

struct Reader {
  // As load_unnamed, with the file's name in each message.
  Loaded load(const LoadRequest& request);
  Loaded load_unnamed(const LoadRequest& request);
  Loaded load_keyed(const LoadRequest& request, Format format);

  const Loaded& once(Signature signature, const std::function<Loaded()>& read) {
    const auto known = loaded.find(signature);
    return (known != loaded.end() ? known : loaded.emplace(std::move(signature), read()).first)->second;
  }

  Extent extent = Extent::Everything;
  formats::KeyedFiles files;
  std::map<Signature, Loaded> loaded;
};

Loaded Reader::load_unnamed(const LoadRequest& request) {
  const Format format = formats::format_of(request.path);
  Signature signature(request, request.selectors);
  if (format == Format::Csv || format == Format::Tsv) {
    if (request.texts().empty()) signature.variable = request.variable;
    return once(std::move(signature), [&] {
      Loaded table = formats::read_table(InputFile(request.path), request);
      if (extent == Extent::Headers) table.array = Array(table.array.dtype(), table.array.shape(), nullptr);
      return table;
    });
  }
  check_binary_request(request, format);
  if (format == Format::Npz || format == Format::Safetensors || format == Format::Gguf ||
      format == Format::ShardIndex)
    return load_keyed(request, format);
  return once(std::move(signature), [&] { return Loaded{load_only_tensor(request, format, extent)}; });
}

Loaded Reader::load_keyed(const LoadRequest& request, Format format) {
  const bool is_part = files.is_part(request.path);
  const Pieces pieces = formats::find_pieces(files.keys(request.path), request, is_part);
  Signature signature(request, {pieces.keys.begin(), pieces.keys.end()});
  signature.stacked = pieces.stacked;
  return once(std::move(signature), [&] {
    Loaded result{formats::assemble(pieces, request, extent,
                                    [&](const std::string& key) { return files.open(request.path, key); })};
    if (format == Format::ShardIndex) {
      for (const std::string& key : pieces.keys) result.shards.insert(files.shard(request.path, key));
    }
    return result;
  });
}

Loaded Reader::load(const LoadRequest& request) {
  const auto in_file = [&](std::string_view message) {
    return fmt::format("{}: {}", request.path.string(), message);
  };
  try {
    Loaded result = load_unnamed(request);
    if (result.warning) result.warning->message = in_file(result.warning->message);
    return result;
  } catch (const Error& error) {
    throw Error(error.diagnostic.name, in_file(error.what()));
  }
}

}  // namespace

std::vector<std::string> LoadRequest::texts() const {
  std::vector<std::string> found;
  for (const Selector& selector : selectors) {
    if (const auto* text = std::get_if<std::string>(&selector)) found.push_back(*text);
  }
  return found;
}

struct Loader::State : Reader {};

Loader::Loader() : state_(std::make_unique<State>()) {}
Loader::Loader(Loader&&) noexcept = default;
Loader& Loader::operator=(Loader&&) noexcept = default;
Loader::~Loader() = default;

Loaded Loader::load(const LoadRequest& request) { return state_->load(request); }

std::function<Loaded(const LoadRequest&)> header_loader() {
  const auto reader = std::make_shared<Reader>();
  reader->extent = Extent::Headers;
  return [reader](const LoadRequest& request) { return reader->load(request); };
}

}  // namespace rosetta
