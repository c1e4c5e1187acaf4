// CUDA's libraries, loaded on first use: linking them would add 0.2 s to every start.
#pragma once

#include <string>

namespace ketwarp::detail {

// Never unloaded. Throws ErrorKind::no_device if the library or a symbol is missing.
class CudaLibrary {
 public:
  // ("cublas", CUBLAS_VER_MAJOR) opens libcublas.so.13, from the search path or else the toolkit's folder.
  CudaLibrary(const std::string& name, int major_version);

  template <class Function>
  [[nodiscard]] Function* find(const char* symbol) const {
    return reinterpret_cast<Function*>(address_of(symbol));
  }

  // Loads `file` too, if it lies in the same folder.
  void load_neighbour(const std::string& file) const;

 private:
  [[nodiscard]] void* address_of(const char* symbol) const;

  std::string file_;
  void* handle_ = nullptr;
};

}  // namespace ketwarp::detail

// The typed address of a function, looked up once for each place that names it:
//   KETWARP_SYMBOL(cublas_library(), cublasZgemm_64)(handle, ...)
// `library` may name no local variable. The second macro lets names that are macros themselves expand first.
#define KETWARP_SYMBOL(library, function) KETWARP_EXPANDED_SYMBOL(library, function)
#define KETWARP_EXPANDED_SYMBOL(library, function)                                       \
  ([] {                                                                                  \
    static auto* const address = (library).template find<decltype(function)>(#function); \
    return address;                                                                      \
  }())
