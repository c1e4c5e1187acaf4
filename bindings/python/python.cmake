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
ketwarp_join_folders(ketwarp_python)
set_target_properties(ketwarp_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python)
set_source_files_properties(bindings/python/core/module.cpp PROPERTIES COMPILE_DEFINITIONS
  KETWARP_VERSION="${PROJECT_VERSION}")
target_link_libraries(ketwarp_python PRIVATE ketwarp_algorithms fmt::fmt)
# Other modules of the same process bring their own Eigen, fmt and CUDA runtime.
target_link_options(ketwarp_python PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
  install(TARGETS ketwarp_python LIBRARY DESTINATION ketwarp)
  set_target_properties(ketwarp PROPERTIES OUTPUT_NAME _program)
  install(TARGETS ketwarp RUNTIME DESTINATION ketwarp)
  install(FILES bindings/python/_ketwarp_command.py DESTINATION .)
  if(KETWARP_WITH_CUDA)
    # Where NVIDIA's wheels put their libraries.
    set_property(TARGET ketwarp ketwarp_python APPEND PROPERTY INSTALL_RPATH
                 $ORIGIN/../nvidia/cu${CUDAToolkit_VERSION_MAJOR}/lib)
  endif()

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

  set(KETWARP_BUNDLE "" CACHE PATH "The compiler's folder, if scripts/wheel will add NLopt and that compiler's libraries")
  if(KETWARP_BUNDLE)
    if(NOT CUDAToolkit_VERSION_MAJOR EQUAL 13)
      message(FATAL_ERROR "The wheel's extra `cuda` brings the libraries of CUDA 13, so it must be built with that toolkit.")
    endif()
    install(FILES cmake/package/bundled DESTINATION ${notices})
    install(FILES /usr/share/doc/libnlopt-dev/copyright DESTINATION ${notices}/licenses RENAME nlopt.txt)
    install(FILES /usr/share/common-licenses/LGPL-2.1 /usr/share/common-licenses/GPL-3
                  ${KETWARP_BUNDLE}/share/licenses/gcc/RUNTIME.LIBRARY.EXCEPTION DESTINATION ${notices}/licenses)
  endif()
endif()
