# The compiled half of the Python package. `pip install .` comes here through scikit-build-core.
option(KETWARP_PYTHON "Build the Python package's module, with the nanobind that Python_EXECUTABLE imports" OFF)
if(NOT KETWARP_PYTHON)
  return()
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

ketwarp_sources(sources bindings/python/core)
ketwarp_sources(workflows bindings/workflows)
nanobind_add_module(ketwarp_python STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN ketwarp ${sources} ${workflows})
ketwarp_configure(ketwarp_python)
set_target_properties(ketwarp_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python)
set_source_files_properties(bindings/python/core/module.cpp PROPERTIES COMPILE_DEFINITIONS
  KETWARP_VERSION="${PROJECT_VERSION}")
target_link_libraries(ketwarp_python PRIVATE ketwarp_algorithms fmt::fmt)
# Other modules of the same process bring their own Eigen, fmt and CUDA runtime.
target_link_options(ketwarp_python PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
  install(TARGETS ketwarp_python LIBRARY DESTINATION ketwarp)
  install(TARGETS ketwarp RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})

  # nanobind, and the hash map within it, are compiled in too. The map's notice is the first comment of its header.
  include(${PROJECT_SOURCE_DIR}/cmake/package/licenses.cmake)
  set(notices ${SKBUILD_METADATA_DIR}/licenses)
  ketwarp_install_licenses(${notices})
  file(GLOB nanobind_license ${NB_DIR}/../nanobind-*.dist-info/licenses/LICENSE)
  install(FILES ${nanobind_license} DESTINATION ${notices}/licenses RENAME nanobind.txt)
  file(READ ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h text)
  string(REGEX MATCH "^[^#]*" text "${text}")
  file(WRITE ${PROJECT_BINARY_DIR}/robin_map.txt "${text}")
  install(FILES ${PROJECT_BINARY_DIR}/robin_map.txt DESTINATION ${notices}/licenses)
endif()
