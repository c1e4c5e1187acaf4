# What ketwarp_kernels needs beyond an ordinary layer.

# The tiers and the host must round alike: only the fused multiply-adds that are written out may be fused.
target_compile_options(ketwarp_kernels PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)

# Rows have no tiers. Their vectors are passed only to functions that are inlined, so no calling convention matters.
set_source_files_properties(kernels/rows/simd_rows.cpp PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;-Wno-psabi")
set_source_files_properties(kernels/rows/cuda/gpu_row_kernels.cu PROPERTIES COMPILE_OPTIONS --fmad=true)

if(NOT KETWARP_WITH_CUDA)
  return()
endif()

# The jump table keeps the interpreter's dispatch short.
target_compile_options(ketwarp_kernels PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false --jump-table-density=0>)

# NVRTC compiles passes against the headers of kernels/body, which are embedded as text.
file(GLOB body_headers RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/body/*.hpp)
set(embedded_names "")
set(embedded_texts "")
foreach(header IN LISTS body_headers)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${header})
  file(READ ${PROJECT_SOURCE_DIR}/${header} text)
  string(APPEND embedded_names "\"${header}\",")
  string(APPEND embedded_texts "R\"embedded(${text})embedded\",")
endforeach()
string(SHA256 embedded_digest "${embedded_texts}")
configure_file(${CMAKE_CURRENT_LIST_DIR}/embedded_headers.hpp.in generated/embedded_headers.hpp @ONLY)

# Not for nvcc: ccache cannot make its form of this path relative, so no other build folder could reuse its work.
target_include_directories(ketwarp_kernels SYSTEM PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${PROJECT_BINARY_DIR}/generated>)
