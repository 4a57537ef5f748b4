# Joins the page's HTML, fonts, style sheet and scripts into one frame, which page.cpp fills with stones.
function(rosetta_page_frame destination)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  file(GLOB parts ${folder}/web/* ${folder}/fonts/*.woff2)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})

  file(READ ${folder}/web/fonts.css page_fonts)
  foreach(font math figure figure-italic figure-bold code)
    execute_process(COMMAND base64 --wrap=0 ${folder}/fonts/${font}.woff2 OUTPUT_VARIABLE data
                    COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "../fonts/${font}.woff2" "data:font/woff2;base64,${data}" page_fonts "${page_fonts}")
  endforeach()
  file(READ ${folder}/web/page.css page_style)
  foreach(script common panel trace callout prism faces main)
    file(READ ${folder}/web/${script}.js text)
    string(APPEND page_script "\n${text}")
  endforeach()
  configure_file(${folder}/web/page.html ${destination} @ONLY)
endfunction()
