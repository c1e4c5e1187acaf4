# The C interface: objects for the other libraries to hold, a static library, and libketwarp.so.
ketwarp_sources(sources bindings/c)
ketwarp_sources(workflows bindings/workflows)
add_library(ketwarp_c_objects OBJECT ${sources} ${workflows})
ketwarp_configure(ketwarp_c_objects)
ketwarp_join_folders(ketwarp_c_objects)
# Nothing here is hot.
target_compile_options(ketwarp_c_objects PRIVATE $<$<CONFIG:Release>:-O1>)
target_include_directories(ketwarp_c_objects PRIVATE ${CMAKE_CURRENT_LIST_DIR}/include)
target_link_libraries(ketwarp_c_objects PRIVATE ketwarp_algorithms fmt::fmt)
math(EXPR version_number
     "(${PROJECT_VERSION_MAJOR} * 1000 + ${PROJECT_VERSION_MINOR}) * 1000 + ${PROJECT_VERSION_PATCH}")
set_source_files_properties(bindings/c/library.cpp PROPERTIES COMPILE_DEFINITIONS
  "KETWARP_VERSION=\"${PROJECT_VERSION}\";KETWARP_VERSION_NUMBER=${version_number}")

add_library(ketwarp_c_static STATIC $<TARGET_OBJECTS:ketwarp_c_objects>)
target_include_directories(ketwarp_c_static PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_LIST_DIR}/include>)
target_link_libraries(ketwarp_c_static PUBLIC ketwarp_algorithms PRIVATE fmt::fmt)

add_library(ketwarp_c SHARED $<TARGET_OBJECTS:ketwarp_c_objects>)
target_include_directories(ketwarp_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_LIST_DIR}/include>)
target_link_libraries(ketwarp_c PRIVATE ketwarp_algorithms fmt::fmt)
# Its threads outlive a dlclose, so it is never unloaded.
target_link_options(ketwarp_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map
                    LINKER:-z,nodelete)
# A sanitizer's runtime lies in the program.
if(NOT KETWARP_SANITIZE)
  target_link_options(ketwarp_c PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(ketwarp_c PROPERTIES OUTPUT_NAME ketwarp VERSION ${PROJECT_VERSION} SOVERSION 0
                      LINKER_LANGUAGE CXX LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(KETWARP_TESTS)
  ketwarp_add_tests(c ketwarp_c Threads::Threads ${CMAKE_DL_LIBS})
  ketwarp_join_folders(ketwarp_c_tests)
endif()
