#include "linalg/runtime/cuda/library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {

CudaLibrary::CudaLibrary(const std::string& name, int major_version)
    : file_("lib" + name + ".so." + std::to_string(major_version)) {
  std::string reason;
  for (const std::string& path : {file_, KETWARP_CUDA_LIBRARY_DIR "/" + file_}) {
    handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    if (const char* text = dlerror()) reason = text;
  }
  throw Error(ErrorKind::no_device, file_ + " cannot be loaded (" + reason +
                                        "); add the CUDA toolkit's libraries to LD_LIBRARY_PATH, or with pip "
                                        "install the extra ketwarp[cuda]");
}

void CudaLibrary::load_neighbour(const std::string& file) const {
  const link_map* loaded = nullptr;
  if (dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0) return;
  dlopen(std::filesystem::path(loaded->l_name).replace_filename(file).c_str(), RTLD_NOW | RTLD_LOCAL);
}

void* CudaLibrary::address_of(const char* symbol) const {
  void* address = dlsym(handle_, symbol);
  if (address == nullptr) throw Error(ErrorKind::no_device, file_ + " is too old: it lacks " + symbol);
  return address;
}

}  // namespace ketwarp::detail
