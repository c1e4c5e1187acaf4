# What `cmake --install` puts in place. The libraries are shared, so that a program that links one needs none of
# ketwarp's own dependencies to build, nor a CUDA toolkit.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The installed library libFILE.so, which find_package calls ketwarp::NAME, from all objects of the further targets.
function(ketwarp_add_installed_library name file)
  set(target ketwarp_installed_${name})
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_library(${target} SHARED ${objects})
  # Types gain fields, so the binary interface of C++ holds only within a minor version.
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${file} EXPORT_NAME ${name} LINKER_LANGUAGE CXX LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LINK_DEPENDS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map
    LINKER:-Bsymbolic-functions,--no-undefined,--as-needed,-z,nodelete)
  install(TARGETS ${target} EXPORT ${name}-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${name}-targets NAMESPACE ketwarp:: DESTINATION ${package_folder})
endfunction()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ketwarp)

ketwarp_add_installed_library(ketwarp ketwarp++
  ketwarp_linalg ketwarp_circuits ketwarp_kernels ketwarp_simulator ketwarp_algorithms ketwarp_c_objects)
target_link_libraries(ketwarp_installed_ketwarp PRIVATE ketwarp_algorithms)
target_compile_features(ketwarp_installed_ketwarp INTERFACE cxx_std_20)
install(DIRECTORY linalg/include/ circuits/include/ simulator/include/ algorithms/include/ bindings/c/include/
        TYPE INCLUDE)

if(KETWARP_WITH_MPI)
  ketwarp_add_installed_library(mpi ketwarp-mpi ketwarp_mpi)
  target_link_libraries(ketwarp_installed_mpi PUBLIC ketwarp_installed_ketwarp MPI::MPI_CXX PRIVATE fmt::fmt)
  set_property(TARGET ketwarp_installed_mpi APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  install(DIRECTORY mpi/include/ TYPE INCLUDE)
endif()

write_basic_package_version_file(ketwarp-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/ketwarp-config.cmake ${PROJECT_BINARY_DIR}/ketwarp-config-version.cmake
        DESTINATION ${package_folder})

install(TARGETS ketwarp_c)
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/ketwarp.pc.in ketwarp.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ketwarp.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(KETWARP_CLI)
  install(TARGETS ketwarp)
endif()
install(DIRECTORY schemas DESTINATION ${CMAKE_INSTALL_DATADIR}/ketwarp)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)

include(${CMAKE_CURRENT_LIST_DIR}/licenses.cmake)
ketwarp_install_licenses(${CMAKE_INSTALL_DOCDIR})
if(PROJECT_IS_TOP_LEVEL)
  include(${CMAKE_CURRENT_LIST_DIR}/archives.cmake)
endif()
