# Installs ketwarp's licence in DESTINATION, and in its licenses/ the notices of the code that is compiled in.
# Further arguments go to install().
function(ketwarp_install_licenses destination)
  install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/copyright
          DESTINATION ${destination} ${ARGN})

  # Where each may lie: in Debian and its heirs, then in Fedora and Arch.
  set(boost /usr/share/doc/libboost-dev/copyright /usr/share/licenses/boost*/LICENSE_1_0.txt)
  set(eigen /usr/share/doc/libeigen3-dev/copyright /usr/share/licenses/eigen*/COPYING.MPL2)
  set(fmt /usr/share/doc/libfmt-dev/copyright /usr/share/licenses/fmt/LICENSE*)
  set(highway /usr/share/doc/libhwy-dev/copyright /usr/share/licenses/highway/LICENSE*)
  set(lbfgspp /usr/share/doc/liblbfgspp-dev/copyright)
  set(json /usr/share/doc/nlohmann-json3-dev/copyright /usr/share/licenses/*json*/LICENSE.MIT)
  set(rapidjson /usr/share/doc/rapidjson-dev/copyright /usr/share/licenses/rapidjson*/license.txt)
  set(utf8proc /usr/share/doc/libutf8proc-dev/copyright /usr/share/licenses/*utf8proc/LICENSE.md)
  set(cli11 /usr/share/doc/libcli11-dev/copyright /usr/share/licenses/cli11*/LICENSE)
  set(names boost eigen fmt highway lbfgspp json rapidjson utf8proc)
  if(KETWARP_CLI)
    list(APPEND names cli11)
  endif()
  if(KETWARP_WITH_CUDA)
    list(APPEND names cuda cub)
    set(cuda ${CUDAToolkit_BIN_DIR}/../EULA.txt /usr/share/doc/cuda-cudart-${CUDAToolkit_VERSION_MAJOR}-*/copyright
             ${CUDAToolkit_BIN_DIR}/../dist-info/nvidia_cuda_runtime-*/licenses/License.txt
             /usr/share/doc/nvidia-cuda-dev/copyright)
    # CUB's notice is the first comment of its headers.
    find_file(KETWARP_CUB_HEADER cub/block/block_reduce.cuh HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl)
    set(cub ${PROJECT_BINARY_DIR}/generated/cub.txt)
    file(READ ${KETWARP_CUB_HEADER} text)
    string(FIND "${text}" "\n\n" length)
    string(SUBSTRING "${text}" 0 ${length} text)
    file(WRITE ${cub} "${text}\n")
  endif()

  foreach(name IN LISTS names)
    file(GLOB found ${${name}})
    list(PREPEND found ${KETWARP_LICENSE_${name}})
    list(POP_FRONT found notice)
    if(notice)
      file(REAL_PATH ${notice} notice)
      install(FILES ${notice} DESTINATION ${destination}/licenses RENAME ${name}.txt ${ARGN})
    else()
      install(CODE "message(WARNING \"The licence of ${name} was not found. Before passing these files on, \
name it with -DKETWARP_LICENSE_${name}=FILE.\")" ${ARGN})
    endif()
  endforeach()
endfunction()
