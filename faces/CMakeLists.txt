pkg_check_modules(GRAPHVIZ REQUIRED IMPORTED_TARGET libgvc)
# Linking the layout plugin directly saves Graphviz from searching for its configuration at run time.
find_library(GRAPHVIZ_DOT_LAYOUT gvplugin_dot_layout PATH_SUFFIXES graphviz REQUIRED)
# For PDF. Unlike cairo, it brings no window system and no font library along, so the tools start as fast as without it.
find_library(HARU hpdf REQUIRED)

rosetta_layer(faces USES rosetta_ir PRIVATE ICU::uc nlohmann_json::nlohmann_json PkgConfig::GRAPHVIZ ${GRAPHVIZ_DOT_LAYOUT}
              ${HARU})
cmake_path(GET GRAPHVIZ_DOT_LAYOUT PARENT_PATH graphviz_plugins)
target_link_options(rosetta_faces INTERFACE LINKER:-rpath,${graphviz_plugins})  # an installed tool needs it too

include(page/frame.cmake)
rosetta_page_frame(${CMAKE_CURRENT_BINARY_DIR}/frame.html ${CMAKE_CURRENT_BINARY_DIR}/figure_fonts.css)
rosetta_embed(rosetta_faces figure_fonts ${CMAKE_CURRENT_BINARY_DIR}/figure_fonts.css)
rosetta_embed(rosetta_faces upright_font page/fonts/figure.ttf)
rosetta_embed(rosetta_faces italic_font page/fonts/figure-italic.ttf)
rosetta_embed(rosetta_faces bold_font page/fonts/figure-bold.ttf)
rosetta_embed(rosetta_faces page_frame ${CMAKE_CURRENT_BINARY_DIR}/frame.html)
