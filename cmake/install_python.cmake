# Run by `cmake --install`, since only then is the prefix known. Copies the folder `package` to where Python looks
# under that prefix. The Python is the prefix's own if that is a virtual environment, and otherwise the system's.
cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
set(python /usr/bin/python3)
if(EXISTS "${prefix}/pyvenv.cfg")
  set(python "${prefix}/bin/python3")
endif()

set(question [[
import pathlib, site, sys
lib = pathlib.Path(sys.argv[1], "lib")
places = [*site.getsitepackages(), site.getusersitepackages()]
print(next((place for place in places if lib in pathlib.Path(place).parents), ""))
]])
execute_process(COMMAND "${python}" -c "${question}" "${prefix}" OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT folder)
  set(folder "${prefix}/lib/python3/dist-packages")  # which is right once a .deb has put it under /usr
  message(STATUS "Python does not look under ${prefix}, so add ${folder} to PYTHONPATH")
endif()
file(INSTALL "${package}" DESTINATION "${folder}" PATTERN __pycache__ EXCLUDE)
