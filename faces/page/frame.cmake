# Joins the page's HTML, fonts, style sheet and scripts into one frame, which page.cpp fills with stones.
# The figures' fonts go to a style sheet of their own too, for a figure that is a file.
function(rosetta_page_frame destination figure_fonts_destination)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  file(GLOB parts ${folder}/web/* ${folder}/fonts/*.woff2)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})

  file(READ ${folder}/web/fonts.css page_fonts)
  foreach(font math figure figure-italic figure-bold code)
    execute_process(COMMAND base64 --wrap=0 ${folder}/fonts/${font}.woff2 OUTPUT_VARIABLE data
                    COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "../fonts/${font}.woff2" "data:font/woff2;base64,${data}" page_fonts "${page_fonts}")
  endforeach()
  string(REGEX MATCHALL "@font-face { font-family: \"M Figure\"[^\n]*\n" rules "${page_fonts}")
  string(REPLACE "\n;" "\n" figure_fonts "${rules}")  # the list's separators, and not the rules' own semicolons
  file(CONFIGURE OUTPUT ${figure_fonts_destination} CONTENT "@figure_fonts@" @ONLY)

  file(READ ${folder}/web/page.css page_style)
  foreach(script common panel trace callout prism zoom figure faces main)
    file(READ ${folder}/web/${script}.js text)
    string(APPEND page_script "\n${text}")
  endforeach()
  configure_file(${folder}/web/page.html ${destination} @ONLY)
endfunction()
