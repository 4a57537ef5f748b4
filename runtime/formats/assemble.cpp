#include "runtime/formats/assemble.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "base/unicode.h"
#include "runtime/formats/shards.h"
#include "runtime/formats/text.h"
#include "runtime/strided.h"
#include "runtime/widen.h"

namespace rosetta::formats {
namespace {

Error missing_key(const KeyIndex& keys, const std::string& key) {
  // Among hundreds of keys, those that start or end as this one does are the ones worth showing.
  const auto likeness = [&key](const std::string& other) {
    return (std::ranges::mismatch(key, other).in1 - key.begin()) +
           (std::mismatch(key.rbegin(), key.rend(), other.rbegin(), other.rend()).first - key.rbegin());
  };
  std::multimap<std::ptrdiff_t, std::string, std::greater<>> ranked;
  for (const auto& [name, spelling] : keys) ranked.emplace(likeness(name), name);
  std::vector<std::string> known;
  for (const auto& [rank, name] : ranked) known.push_back(name);
  return Error("file-key", fmt::format("it has no key {}; it has {}", in_quotes(key), listed(known)));
}

std::string placeholder(const DeclaredAxis& axis) { return "{" + axis.name + "}"; }

std::string filled(std::string pattern, const DeclaredAxis& axis, const std::string& coordinate) {
  const std::string hole = placeholder(axis);
  for (std::size_t at = 0; (at = pattern.find(hole, at)) != std::string::npos; at += coordinate.size()) {
    pattern.replace(at, hole.size(), coordinate);
  }
  return pattern;
}

// Fills the holes of a key with coordinates: by number if the file does so, and otherwise by label where an
// axis has labels.
class KeySpelling {
 public:
  KeySpelling(const KeyIndex& keys, const std::string& pattern, const std::vector<DeclaredAxis>& axes)
      : axes_(axes) {
    by_label_ = !keys.contains(at_origin(pattern));
  }

  [[nodiscard]] std::string at(const std::string& pattern, const DeclaredAxis& axis, std::int64_t i) const {
    const bool labelled = by_label_ && !axis.labels.empty();
    return filled(pattern, axis, labelled ? axis.labels.at(static_cast<std::size_t>(i)) : std::to_string(i));
  }

  // With every hole that is left at its first coordinate.
  [[nodiscard]] std::string at_origin(std::string pattern) const {
    for (const DeclaredAxis& axis : axes_) pattern = at(pattern, axis, 0);
    return pattern;
  }

 private:
  const std::vector<DeclaredAxis>& axes_;
  bool by_label_ = false;
};

// How far the keys run along an axis that has no size yet.
std::int64_t count_coordinates(const KeyIndex& keys, const std::string& pattern, const DeclaredAxis& axis,
                               const KeySpelling& spelling) {
  std::int64_t count = 1;
  while (keys.contains(spelling.at_origin(spelling.at(pattern, axis, count)))) ++count;
  return count;
}

// Counting the keys of one shard would give too few coordinates.
void refuse_one_shard(const std::filesystem::path& path, const DeclaredAxis& axis) {
  const std::optional<std::filesystem::path> index = index_of_shard(path);
  if (!index) return;
  throw Error("file-shape",
              fmt::format("it is one shard of several, so it cannot give axis {} its size; load "
                          "from the index, {}",
                          axis.name, index->string()));
}

Error only_a_part(std::string name, std::string_view fault) {
  return Error(
      std::move(name),
      fmt::format("it is one part of a split GGUF model, {}; join the parts with `llama-gguf-split --merge`",
                  fault));
}

std::string key_pattern(const KeyIndex& keys, const LoadRequest& request) {
  if (request.selectors.size() > 1) {
    throw Error("file-key", fmt::format("it takes one key, but {} were given", request.selectors.size()));
  }
  if (!request.selectors.empty()) return unicode::nfc(request.texts().front());
  return keys.size() == 1 ? keys.begin()->first : request.variable;
}

Error wrong_shape(std::string message) { return Error("file-shape", std::move(message)); }

// For each dimension of a piece, the declared axis that it lies along.
std::vector<std::size_t> match_axes(const Tensor& piece, const Pieces& pieces, const LoadRequest& request) {
  std::vector<std::size_t> places;
  std::vector<DeclaredAxis> axes;
  std::vector<std::string> names;
  for (std::size_t place = 0; place < request.axes.size(); ++place) {
    if (pieces.stacked[place] > 0) continue;
    places.push_back(place);
    axes.push_back(request.axes[place]);
    names.push_back(request.axes[place].name);
  }
  const bool by_name = !piece.axes.empty() && std::ranges::count(names, kUnnamedAxis) == 0;
  if (by_name && !std::ranges::is_permutation(piece.axes, names)) {
    throw wrong_shape(fmt::format(
        "it was saved with the axes {}, but is declared {}; load it under its own names, and rename with ρ",
        listed(piece.axes), bracketed_names(axes)));
  }
  if (piece.shape.size() != places.size()) {
    throw wrong_shape(fmt::format("it has the shape ({}), but is declared {}; declare one axis per dimension",
                                  fmt::join(piece.shape, ", "), bracketed_names(axes)));
  }
  if (!by_name) return places;

  std::vector<std::size_t> matched;
  for (const std::string& name : piece.axes) {
    matched.push_back(places[static_cast<std::size_t>(std::ranges::find(names, name) - names.begin())]);
  }
  return matched;
}

// For each of the file's coordinates, the axis's coordinate of the same label. Empty if none has to move.
std::vector<std::int64_t> match_labels(const std::vector<std::string>& saved, const DeclaredAxis& axis) {
  if (saved.empty() || saved == axis.labels) return {};
  if (axis.labels.empty()) {
    throw wrong_shape(
        fmt::format("it was saved with the labels {} along {}, which has none here; declare them "
                    "first, as in `axis {} = {{…}}`",
                    listed(saved), axis.name, axis.name));
  }
  const auto mismatch = [&](const std::string& label, std::string_view fault) {
    return wrong_shape(
        fmt::format("it was saved with the labels {} along {}, but {} is {}; declare the same "
                    "labels, in any order",
                    listed(saved), axis.name, in_quotes(label), fault));
  };
  std::map<std::string, std::int64_t> unmatched;
  for (const std::string& label : axis.labels) unmatched.emplace(label, std::ssize(unmatched));
  std::vector<std::int64_t> coordinates;
  for (const std::string& label : saved) {
    const auto found = unmatched.extract(label);
    if (found.empty()) throw mismatch(label, "not declared here");
    coordinates.push_back(found.mapped());
  }
  if (!unmatched.empty()) throw mismatch(unmatched.begin()->first, "not among them");
  return coordinates;
}

// The type that would hold this piece if all were like it. `places` are those of match_axes().
DType dtype_of_piece(const Tensor& piece, const std::vector<std::size_t>& places,
                     const LoadRequest& request) {
  if (!request.keeps_narrow) return dtype_for(piece.encoding, request.real);
  const DType dtype = narrow_dtype_for(piece.encoding, request.real);
  if (!is_quantised(dtype)) return dtype;
  const bool keeps_blocks =
      places.back() + 1 == request.axes.size() && (piece.labels.empty() || piece.labels.back().empty());
  return keeps_blocks ? dtype : DType::F32;
}

// The narrowest type that holds the elements of all these. Every real type holds bytes, except for blocks.
DType common_dtype(std::set<DType> dtypes, DType real) {
  if (dtypes.size() == 1) return *dtypes.begin();
  if (const std::optional<DType> blocks = common_blocks(dtypes)) return *blocks;
  if (std::ranges::all_of(dtypes, is_whole)) return DType::I64;
  if (dtypes.contains(DType::I64) || dtypes.contains(DType::F64)) return real;
  std::erase_if(dtypes, is_whole);
  return dtypes.size() == 1 && !is_quantised(*dtypes.begin()) ? *dtypes.begin() : DType::F32;
}

// Runs `step` for each key in turn, and names the key in its errors.
void for_each_key(const Pieces& pieces, const std::function<void(const std::string&)>& step) {
  for (const std::string& key : pieces.keys) {
    try {
      step(key);
    } catch (const Error& error) {
      if (key.empty()) throw;
      throw Error(error.diagnostic.name, fmt::format("under the key {}, {}", in_quotes(key), error.what()));
    }
  }
}

}  // namespace

Pieces find_pieces(const KeyIndex& keys, const LoadRequest& request, bool is_part) {
  const std::string pattern = key_pattern(keys, request);
  const KeySpelling spelling(keys, pattern, request.axes);
  Pieces pieces{.keys = {pattern}, .stacked = std::vector<std::int64_t>(request.axes.size())};
  for (std::size_t place = 0; place < request.axes.size(); ++place) {
    const DeclaredAxis& axis = request.axes[place];
    if (request.selectors.empty() || pattern.find(placeholder(axis)) == std::string::npos) continue;
    if (!axis.size && is_part)
      throw only_a_part("file-shape", fmt::format("so it cannot give axis {} its size", axis.name));
    if (!axis.size) refuse_one_shard(request.path, axis);
    pieces.stacked[place] = axis.size ? *axis.size : count_coordinates(keys, pattern, axis, spelling);

    // One more than the file has is enough to find a key that is missing, however large the axis.
    std::vector<std::string> expanded;
    for (const std::string& partial : pieces.keys) {
      for (std::int64_t i = 0; i < pieces.stacked[place] && expanded.size() <= keys.size(); ++i) {
        expanded.push_back(spelling.at(partial, axis, i));
      }
    }
    pieces.keys = std::move(expanded);
  }
  for (std::string& key : pieces.keys) {
    const auto found = keys.find(key);
    if (found == keys.end() && is_part)
      throw only_a_part("file-key", fmt::format("and has no key {}", in_quotes(key)));
    if (found == keys.end()) throw missing_key(keys, key);
    key = found->second;
  }
  return pieces;
}

Array assemble(const Pieces& pieces, const LoadRequest& request, Extent extent,
               const std::function<Tensor(const std::string&)>& open) {
  std::optional<std::vector<std::int64_t>> shape;
  std::set<DType> dtypes;
  for_each_key(pieces, [&](const std::string& key) {
    const Tensor piece = open(key);
    check_size(piece);
    const std::vector<std::size_t> places = match_axes(piece, pieces, request);
    std::vector<std::int64_t> implied = pieces.stacked;
    for (std::size_t d = 0; d < places.size(); ++d) implied[places[d]] = piece.shape[d];
    if (shape && implied != *shape) {
      throw wrong_shape(fmt::format("its shape ({}) is not that of {}, so they cannot be stacked",
                                    fmt::join(piece.shape, ", "), in_quotes(pieces.keys.front())));
    }
    shape = implied;
    dtypes.insert(dtype_of_piece(piece, places, request));
  });

  const DType dtype = common_dtype(std::move(dtypes), request.real);
  const Array result =
      extent == Extent::Headers ? Array(dtype, shape.value(), nullptr) : Array(dtype, shape.value());
  const std::vector<std::int64_t> strides = dense_strides(result.shape());
  std::vector<std::int64_t> stack_shape = pieces.stacked;
  std::ranges::replace(stack_shape, 0, 1);
  StridedWalk origin(stack_shape, strides);
  for_each_key(pieces, [&](const std::string& key) {
    Tensor piece = open(key);
    std::vector<Placement> placements;
    for (const std::size_t place : match_axes(piece, pieces, request)) {
      const std::size_t d = placements.size();
      if (piece.shape[d] != result.shape()[place]) throw malformed("it changed while it was read");
      placements.push_back({.stride = strides[place]});
      if (!piece.labels.empty())
        placements.back().coordinates = match_labels(piece.labels[d], request.axes[place]);
    }
    if (extent == Extent::Everything)
      read_elements(std::move(piece), result, origin.offset(), std::move(placements));
    origin.advance();
  });
  return result;
}

std::string bracketed_names(const std::vector<DeclaredAxis>& axes) {
  std::vector<std::string> names;
  for (const DeclaredAxis& axis : axes) names.push_back(axis.name);
  return fmt::format("[{}]", fmt::join(names, ", "));
}

}  // namespace rosetta::formats
