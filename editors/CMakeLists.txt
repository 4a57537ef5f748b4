add_executable(generate_grammar EXCLUDE_FROM_ALL generate_grammar.cpp)
set_target_properties(generate_grammar PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(generate_grammar PRIVATE rosetta_lexer nlohmann_json::nlohmann_json)

add_custom_target(editors
  COMMAND generate_grammar vim > vim/syntax/rosettam.vim
  COMMAND generate_grammar textmate > vscode/rosettam.tmLanguage.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
