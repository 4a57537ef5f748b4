#include <fmt/format.h>
#include <hpdf.h>

#include <algorithm>
#include <array>
#include <memory>
#include <set>

#include "base/error.h"
#include "base/unicode.h"
#include "faces/drawing/canvas.h"

namespace rosetta::embedded {
std::string_view upright_font();
std::string_view italic_font();
std::string_view bold_font();
}  // namespace rosetta::embedded

namespace rosetta::drawing {
namespace {

constexpr double kPointsPerPixel = 0.75;
constexpr double kLongestSide = 14400;  // of a page, in points
constexpr char32_t kLastCode = 0xFFFF;

// One page, through libharu, with y downwards as on a canvas.
class Document {
 public:
  explicit Document(Box paper) : document_(HPDF_New(nullptr, nullptr), HPDF_Free) {
    ensure(document_ != nullptr, "libharu starts a document");
    HPDF_SetCompressionMode(document_.get(), HPDF_COMP_ALL);
    HPDF_UseUTFEncodings(document_.get());
    page_ = HPDF_AddPage(document_.get());
    scale_ = std::min(kPointsPerPixel, kLongestSide / std::max(paper.width(), paper.height()));
    origin_ = {paper.left, paper.bottom};
    constexpr double kShortestSide = 3;
    HPDF_Page_SetWidth(page_, real(std::max(scale_ * paper.width(), kShortestSide)));
    HPDF_Page_SetHeight(page_, real(std::max(scale_ * paper.height(), kShortestSide)));
    HPDF_Page_SetLineCap(page_, HPDF_ROUND_END);
    HPDF_Page_SetLineJoin(page_, HPDF_ROUND_JOIN);
  }

  void draw(const Curve& curve, Pen pen, bool is_closed = false) {
    const Paint& with = paint(pen);
    const bool fills = with.fill != "none";
    const bool strokes = with.stroke != "none";
    if (fills) colour(HPDF_Page_SetRGBFill, with.fill);
    if (strokes) colour(HPDF_Page_SetRGBStroke, with.stroke);
    HPDF_Page_SetLineWidth(page_, real(scale_ * with.width));
    // Its own call takes only whole lengths.
    const std::string dashes =
        with.is_dashed() ? fmt::format("{:.2f} {:.2f}", scale_ * with.dashes[0], scale_ * with.dashes[1])
                         : "";
    HPDF_Stream_WriteStr(static_cast<HPDF_PageAttr>(page_->attr)->stream,
                         fmt::format("[{}] 0 d\n", dashes).c_str());

    std::vector<HPDF_Point> points;
    for (const Point point : curve.points) points.push_back(on_page(point));
    HPDF_Page_MoveTo(page_, points[0].x, points[0].y);
    for (std::size_t i = 1; i + 2 < points.size(); i += 3) {
      HPDF_Page_CurveTo(page_, points[i].x, points[i].y, points[i + 1].x, points[i + 1].y, points[i + 2].x,
                        points[i + 2].y);
    }
    if (is_closed) HPDF_Page_ClosePath(page_);
    (!fills ? HPDF_Page_Stroke : strokes ? HPDF_Page_FillStroke : HPDF_Page_Fill)(page_);
  }

  void write(const Label& label) {
    double width = 0;
    const std::vector<Piece> pieces = set(label, width);
    const double start = label.anchor == Anchor::Start ? 0
                         : label.anchor == Anchor::End ? -width
                                                       : -width / 2;
    const HPDF_REAL turn = label.is_downwards ? 1 : 0;
    HPDF_Page_BeginText(page_);
    for (const Piece& piece : pieces) {
      const Point offset = piece.offset + Point{start, 0};
      const HPDF_Point at = on_page(label.at + (label.is_downwards ? Point{-offset.y, offset.x} : offset));
      colour(HPDF_Page_SetRGBFill, paint(piece.ink).fill);
      HPDF_Page_SetFontAndSize(page_, piece.font, real(scale_ * piece.size));
      HPDF_Page_SetTextMatrix(page_, 1 - turn, -turn, turn, 1 - turn, at.x, at.y);
      HPDF_Page_ShowText(page_, piece.text.c_str());
    }
    HPDF_Page_EndText(page_);
  }

  std::string finish() {
    for (HPDF_Font font : fonts_) {
      if (font != nullptr) map_to_unicode(font);
    }
    HPDF_SaveToStream(document_.get());
    const HPDF_STATUS status = HPDF_GetError(document_.get());
    ensure(status == HPDF_OK, fmt::format("libharu gave the error {:#x}", status));
    HPDF_UINT32 size = HPDF_GetStreamSize(document_.get());
    std::string bytes(size, '\0');
    HPDF_ReadFromStream(document_.get(), reinterpret_cast<HPDF_BYTE*>(bytes.data()), &size);
    return bytes;
  }

 private:
  // Letters of one font and size.
  struct Piece {
    std::string text;
    HPDF_Font font;
    double size;
    Ink ink;
    Point offset;
  };

  static HPDF_REAL real(double value) { return static_cast<HPDF_REAL>(value); }
  [[nodiscard]] HPDF_Point on_page(Point point) const {
    return {real(scale_ * (point.x - origin_.x)), real(scale_ * (origin_.y - point.y))};
  }

  void colour(decltype(&HPDF_Page_SetRGBFill) choose, std::string_view hex) {
    const auto channel = [&](std::size_t at) {
      return real(std::stoi(std::string(hex.substr(at, 2)), nullptr, 16) / 255.0);
    };
    choose(page_, channel(1), channel(3), channel(5));
  }

  // libharu's own loader takes only a path.
  HPDF_Font font(Cut cut) {
    HPDF_Font& font = fonts_.at(static_cast<std::size_t>(cut));
    if (font != nullptr) return font;
    const std::string_view file = cut == Cut::Upright  ? embedded::upright_font()
                                  : cut == Cut::Italic ? embedded::italic_font()
                                                       : embedded::bold_font();
    const auto size = static_cast<HPDF_UINT>(file.size());
    HPDF_Stream stream = HPDF_MemStream_New(document_->mmgr, size + 1);
    HPDF_Stream_Write(stream, reinterpret_cast<const HPDF_BYTE*>(file.data()), size);
    HPDF_FontDef definition = HPDF_TTFontDef_Load(document_->mmgr, stream, HPDF_TRUE);
    ensure(definition != nullptr, "libharu reads the figures' fonts");
    HPDF_List_Add(document_->fontdef_list, definition);
    HPDF_TTFontDef_SetTagName(definition, std::string("FIGURE").data());  // which says that it is a subset
    return font = HPDF_GetFont(document_.get(), definition->base_font, "UTF-8");
  }

  HPDF_Font font_with(char32_t character, Cut cut) {
    for (const Cut tried : {cut, Cut::Upright}) {
      HPDF_FontDef definition = static_cast<HPDF_FontAttr>(font(tried)->attr)->fontdef;
      if (character > kLastCode || HPDF_TTFontDef_GetGlyphid(definition, character) == 0) continue;
      characters_.insert(character);
      return font(tried);
    }
    throw Error("file-write", fmt::format("the fonts of a PDF figure have no `{}`; write the figure as SVG",
                                          unicode::encode(character)));
  }

  std::vector<Piece> set(const Label& label, double& width) {
    std::vector<Piece> pieces;
    for (const Run& run : label.text.runs) {
      const double size = label.size * (run.level == Level::Base ? 1 : kScriptScale);
      const double y = label.size * drop(run.level);
      const std::optional<Accented> capital = accented_capital(run.text);
      const std::size_t first = pieces.size();
      for (const char32_t character : unicode::decode(capital ? capital->letter : run.text)) {
        HPDF_Font chosen = font_with(character, run.cut);
        if (pieces.size() == first || pieces.back().font != chosen)
          pieces.push_back({"", chosen, size, run.ink, {width, y}});
        pieces.back().text += unicode::encode(character);
        width += size * HPDF_Font_GetUnicodeWidth(chosen, character) / 1000;
      }
      if (!capital) continue;
      pieces.push_back({capital->accent, font_with(unicode::decode(capital->accent)[0], run.cut), size,
                        run.ink, Point{width, y} - size * Point{capital->back, capital->up}});
    }
    return pieces;
  }

  // The map that libharu writes has a syntax that strict readers refuse, and so their search finds nothing.
  void map_to_unicode(HPDF_Font font) const {
    std::string map =
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n"
        "/CMapName /UTF-8 def /CMapType 2 def\n1 begincodespacerange <0000> <FFFF> endcodespacerange\n";
    for (const char32_t character : characters_)
      map +=
          fmt::format("1 beginbfchar <{0:04X}> <{0:04X}> endbfchar\n", static_cast<std::uint32_t>(character));
    map += "endcmap CMapName currentdict /CMap defineresource pop end end\n";
    HPDF_Stream stream =
        static_cast<HPDF_Dict>(HPDF_Dict_GetItem(font, "ToUnicode", HPDF_OCLASS_DICT))->stream;
    HPDF_MemStream_FreeData(stream);
    HPDF_Stream_WriteStr(stream, map.c_str());
  }

  std::unique_ptr<std::remove_pointer_t<HPDF_Doc>, decltype(&HPDF_Free)> document_;
  HPDF_Page page_ = nullptr;
  double scale_ = 1;
  Point origin_;
  std::array<HPDF_Font, 3> fonts_{};  // by Cut, once they are used
  std::set<char32_t> characters_;
};

// A dot is a box whose corners meet.
Curve outline_of(const Shape& shape) {
  if (shape.kind == Shape::Kind::Polygon) {
    Curve curve = {{shape.corners.back()}};
    for (const Point corner : shape.corners) curve.line_to(corner);
    return curve;
  }
  const Box box = shape.box;
  const double radius = std::min({shape.radius, box.width() / 2, box.height() / 2});
  Point along = {radius, 0};
  Curve curve = {{{box.left + radius, box.top}}};
  for (const Point corner : {Point{box.right, box.top}, Point{box.right, box.bottom},
                             Point{box.left, box.bottom}, Point{box.left, box.top}}) {
    const Point onward = {-along.y, along.x};
    curve.line_to(corner - along);
    curve.bend_to(corner - (1 - kQuarterCircle) * along, corner + (1 - kQuarterCircle) * onward,
                  corner + onward);
    along = onward;
  }
  return curve;
}

}  // namespace

std::string Canvas::pdf() const {
  Document document(paper());
  for (const Shape& shape : grounds_) document.draw(outline_of(shape), shape.pen, true);
  for (const Stroke& stroke : joined_curves()) document.draw(stroke.curve, stroke.pen);
  for (const Shape& shape : shapes_) document.draw(outline_of(shape), shape.pen, true);
  for (const Label& label : labels_) document.write(label);
  return document.finish();
}

}  // namespace rosetta::drawing
