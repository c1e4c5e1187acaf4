// As much of the binary interface of XLA's foreign functions as a handler of plain buffers reads. Its
// structs only ever grow at their ends within a major version. Declaring them here spares the build jaxlib.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ketwarp::python::xla {

inline constexpr int kMajorVersion = 0;
inline constexpr int kAsksForMetadata = 1;
inline constexpr int kFloat32 = 11;
inline constexpr int kFloat64 = 12;
inline constexpr int kInvalidArgument = 3;

struct Extension;

struct Head {
  std::size_t size = 0;
  Extension* extension = nullptr;
};

struct Version {
  Head head;
  int major_number;
  int minor_number;
};

struct Metadata {
  std::size_t size;
  Version version;
  std::uint32_t traits;
};

struct Extension {
  std::size_t size;
  int kind;
  Extension* next;
  Metadata* metadata;  // if that is what it asks for
};

struct Buffer {
  Head head;
  int type;
  void* data;
  std::int64_t rank;
  const std::int64_t* shape;
};

struct Buffers {
  Head head;
  std::int64_t count;
  const int* kinds;
  const Buffer* const* each;
};

struct Scalar {
  int type;
  const void* value;
};

struct Attributes {
  Head head;
  std::int64_t count;
  const int* kinds;
  const void* names;
  const Scalar* const* each;  // in the order of their names
};

struct Failure;

struct FailureRequest {
  Head head = {sizeof(FailureRequest)};
  const char* message = nullptr;
  int code = kInvalidArgument;
};

template <class Answer>
struct Question {
  Head head = {sizeof(Question)};
  void* context = nullptr;
  Answer answer = {};
};

struct Api {
  Head head;
  Version version;
  void* internal;
  Failure* (*make_failure)(FailureRequest*);
  void* unused[3];
  Failure* (*get_stream)(Question<void*>*);
  void* also_unused[12];
  Failure* (*get_device)(Question<std::int32_t>*);
};

struct Call {
  Head head;
  const Api* api;
  void* context;
  int stage;
  Buffers arguments;
  Buffers results;
  Attributes attributes;
};

}  // namespace ketwarp::python::xla
