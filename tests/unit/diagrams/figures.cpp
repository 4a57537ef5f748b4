#include "figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <stdexcept>

#include "base/render.h"
#include "faces/flow/caption.h"
#include "generator/generator.h"

namespace rosetta::figures {
namespace {

using drawing::Box;
using drawing::Point;

const CheckOptions kOptions = {.mode = CheckOptions::Mode::Describe, .record = true};
const std::filesystem::path kRoot = ROSETTA_SOURCE_DIR;

Checked sound(Sources& sources, FileId file) {
  Checked result = check_program(sources, file, kOptions);
  if (!result.ok()) throw std::invalid_argument(render(result.diagnostics, sources));
  return result;
}

bool overlap(Box a, Box b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

bool touches(const drawing::Curve& curve, Box box) {
  constexpr int kSamples = 200;
  for (std::size_t i = 0; i + 3 < curve.points.size(); i += 3) {
    const Point* p = &curve.points[i];
    Box hull = Box::none();
    for (int corner = 0; corner < 4; ++corner) hull.include(p[corner]);
    for (int sample = 0; overlap(hull, box) && sample <= kSamples; ++sample) {
      const double t = static_cast<double>(sample) / kSamples;
      const double s = 1 - t;
      const Point at = s * s * s * p[0] + 3 * s * s * t * p[1] + 3 * s * t * t * p[2] + t * t * t * p[3];
      if (overlap(Box::around(at, {}), box)) return true;
    }
  }
  return false;
}

}  // namespace

Checked checked(const std::string& source) {
  Sources sources;
  return sound(sources, sources.add("test.m", source));
}

Checked checked_file(const std::string& path_in_project) {
  Sources sources;
  return sound(sources, sources.read(kRoot / path_in_project));
}

std::vector<Sample> samples() {
  std::set<std::filesystem::path> paths = {kRoot / "examples/lstm.m"};
  for (const char* folder : {"stones", "tests/language", "tests/math"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(kRoot / folder)) {
      if (entry.path().extension() == ".m") paths.insert(entry.path());
    }
  }
  std::vector<Sample> all;
  for (const std::filesystem::path& path : paths) {
    Sources sources;
    Checked result = check_program(sources, sources.read(path), kOptions);
    if (result.ok()) all.push_back({path.lexically_relative(kRoot), std::move(result)});
  }
  for (int seed = 0; seed < 25; ++seed) {
    all.push_back({fmt::format("random program {}", seed), checked(generator::generate(seed).text())});
  }
  return all;
}

std::string find_collision(const drawing::Canvas& canvas) {
  const std::vector<Box>& boxes = canvas.lettering();
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const Point at = boxes[i].centre();
    for (std::size_t j = 0; j < i; ++j) {
      if (overlap(boxes[i], boxes[j])) return fmt::format("two labels meet at {:.0f}, {:.0f}", at.x, at.y);
    }
    for (const drawing::Stroke& stroke : canvas.curves()) {
      if (!touches(stroke.curve, boxes[i])) continue;
      return fmt::format("a label meets a {} at {:.0f}, {:.0f}", paint(stroke.pen).name, at.x, at.y);
    }
  }
  return "";
}

std::string words_on(const circuit::Gate& gate) {
  std::string words = gate.function.plain();
  for (const circuit::Glyph& glyph : gate.glyphs)
    words += " " + glyph.label.plain() + " " + glyph.note.plain();
  return words;
}

std::vector<std::string> operations(const record::Record& record, const flow::View& view) {
  const circuit::Gates drawn = circuit::make_gates(record, view);
  std::vector<std::string> all;
  for (const circuit::Gate& gate : drawn.gates) {
    if (gate.role != circuit::Gate::Role::Operation) continue;
    const flow::GroupId definition = drawn.flow.definition_around(gate.group);
    std::string text =
        (definition.valid() ? drawn.flow.function_name(definition) + ":" : "") + words_on(gate) + "(";
    for (const flow::ValueId input : gate.inputs) text += flow::value_name(drawn.flow, input).plain();
    std::erase(text, ' ');
    all.push_back(text + ")");
  }
  return all;
}

int count_curves(const drawing::Canvas& canvas, drawing::Pen pen) {
  return static_cast<int>(std::ranges::count(canvas.curves(), pen, &drawing::Stroke::pen));
}

}  // namespace rosetta::figures
