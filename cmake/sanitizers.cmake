# Flags for KETWARP_SANITIZE, chosen to compile quickly: scripts/sanitize builds the library twice more.
set(sanitizers -fsanitize=${KETWARP_SANITIZE} -fno-sanitize-recover=all)
add_compile_options(${sanitizers} -gline-tables-only)
add_link_options(${sanitizers})
if(KETWARP_SANITIZE STREQUAL thread)
  # A test replaces operator new, which this runtime would define a second time. It still sees malloc.
  add_link_options(-fno-sanitize-link-c++-runtime)
endif()
add_library(ketwarp_unoptimised INTERFACE IMPORTED)
target_compile_options(ketwarp_unoptimised INTERFACE -O0)

# Reading these anew for each file would be half of the build.
set(KETWARP_PRECOMPILED_HEADERS algorithm chrono complex filesystem fmt/format.h functional map memory mutex numeric
    optional random set span string unordered_map variant vector)
list(TRANSFORM KETWARP_PRECOMPILED_HEADERS REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
