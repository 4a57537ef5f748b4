#!/usr/bin/python3
"""Cuts the page's fonts down from Debian's, and renames them, as their licences ask of a changed font.

Needs python3-fonttools, python3-brotli, fonts-stix, fonts-lmodern and fonts-dejavu-core.
"""

from pathlib import Path

from fontTools import subset, ttLib
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen

STIX = "/usr/share/fonts/opentype/stix/STIXGeneral-{}.otf"
MATH = "/usr/share/texmf/fonts/opentype/public/lm-math/latinmodern-math.otf"
MONO = "/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf"

# Latin, accents, Greek, punctuation and primes, subscripts and superscripts.
LETTERS = "20-7E,A0-17F,2C6-2DD,300-30C,391-3F5,1D40,1D62-1D6A,2010-2037,2070-209C"
SIGNS = "2190-2194,21A6,2200-22C5,22EE-22EF,2308-230B,2460-246B,25CB,2605,27E8-27E9,29C9"
# More Latin, Cyrillic, and letters such as ℓ and ℝ.
MORE_LETTERS = "180-24F,400-45F,1E00-1EFF,2100-2138"
APL = "2336-237A"
# Bold, italic and script letters, which MathML maps names to; accents, braces and large operators.
MATH_LETTERS = "210E-2124,1D400-1D467,1D49C-1D4B5,1D6A4-1D71B,1D7CE-1D7D9,20D7,239B-23B7,23DE-23DF,2A00-2A02"

FONTS = {
    "math": (MATH, "M Math", [LETTERS, SIGNS, MATH_LETTERS]),
    "figure": (STIX.format("Regular"), "M Figure", [LETTERS, SIGNS, APL]),
    "figure-italic": (STIX.format("Italic"), "M Figure", [LETTERS]),
    "figure-bold": (STIX.format("Bold"), "M Figure", ["20-7E"]),
    "code": (MONO, "M Code", [LETTERS, SIGNS, APL]),
}
NAME_IDS = {1, 3, 4, 6, 16}  # the entries of the name table that hold the family's name


def cut(source: str, family: str, ranges: list[str]) -> ttLib.TTFont:
    font = ttLib.TTFont(source, recalcTimestamp=False)
    options = subset.Options(hinting=False, name_IDs=["*"], drop_tables=["FFTM"])
    options.layout_features += ["ssty", "dtls"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=subset.parse_unicodes(",".join(ranges)))
    subsetter.subset(font)
    for name in font["name"].names:
        if name.nameID in NAME_IDS:
            name.string = family.replace(" ", "") if name.nameID == 6 else family
    if "CFF " in font:
        font["CFF "].cff.fontNames = [family.replace(" ", "")]
    return font


def as_truetype(font: ttLib.TTFont, name: str) -> ttLib.TTFont:
    """The same letters with quadratic outlines, which are all that libharu embeds in a PDF."""
    outlines = {}
    for glyph, outline in font.getGlyphSet().items():
        pen = TTGlyphPen(None)
        outline.draw(Cu2QuPen(pen, max_err=1, reverse_direction=True))
        outlines[glyph] = pen.glyph()
    builder = FontBuilder(font["head"].unitsPerEm)
    builder.updateHead(created=font["head"].created, modified=font["head"].modified)
    builder.font.recalcTimestamp = False
    builder.setupGlyphOrder(font.getGlyphOrder())
    builder.setupCharacterMap(font.getBestCmap())
    builder.setupGlyf(outlines)
    builder.setupHorizontalMetrics(font["hmtx"].metrics)
    builder.setupHorizontalHeader(ascent=font["hhea"].ascent, descent=font["hhea"].descent)
    notice = font["name"].getDebugName(0)
    builder.setupNameTable({"copyright": notice, "familyName": name, "styleName": "Regular", "psName": name})
    builder.setupOS2(fsType=0, version=1, ulCodePageRange1=1)
    builder.setupPost(keepGlyphNames=False)
    # libharu copies the tables of hints, even if there are none, and may fail if the last is empty. Zeros are harmless.
    for tag, size in {"cvt ": 0, "fpgm": 0, "prep": 4}.items():
        builder.font[tag] = ttLib.tables.DefaultTable.DefaultTable(tag)
        builder.font[tag].data = bytes(size)
    return builder.font


if __name__ == "__main__":
    for stem, (source, family, ranges) in FONTS.items():
        web_font = cut(source, family, ranges)
        web_font.flavor = "woff2"
        web_font.save(Path(__file__).with_name(f"{stem}.woff2"))
        if family == "M Figure":
            # A browser finds other scripts among its own fonts, and a PDF cannot.
            letters = cut(source, family, ranges + [MORE_LETTERS] * (LETTERS in ranges))
            as_truetype(letters, f"M-{stem}").save(Path(__file__).with_name(f"{stem}.ttf"))
