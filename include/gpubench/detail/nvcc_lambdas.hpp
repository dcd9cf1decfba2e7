// Makes device lambdas safe in inline functions that several .cu files include.
//
// nvcc keeps the pointers through which the host copies and calls such a lambda in static variables
// of each file, while the linker keeps one file's copy of each inline function. Code that was
// inlined into one file then sets that file's pointers, and calls code that reads another's, which
// are null. This gives all files the same variables.
//
// The build includes it ahead of the code that nvcc hands to the host's compiler. nvcc's own passes
// must not see it.
#pragma once

#if !defined(__CUDACC__)

namespace gpubench::detail {

template <class Tag, class Result, class... Parameters>
struct LambdaPointers {
  static inline void* (*fp_copier)(void*);
  static inline void (*fp_deleter)(void*);
  static inline Result (*fp_caller)(void*, Parameters...);
  static inline Result (*fp_noobject_caller)(Parameters...);
};

}  // namespace gpubench::detail

namespace {

template <class Tag, class Result, class... Parameters>
struct __nv_hdl_helper;

template <class Tag, class Result, class... Parameters>
  requires true
struct __nv_hdl_helper<Tag, Result, Parameters...>
    : gpubench::detail::LambdaPointers<Tag, Result, Parameters...> {};

}  // namespace

#endif
