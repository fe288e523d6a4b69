cmake_minimum_required(VERSION 3.18)
project(edge_core LANGUAGES CXX)

option(EDGE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
if(CMAKE_CROSSCOMPILING)  # The target's Python does not run here, and may be of another version.
  find_package(Python REQUIRED COMPONENTS Development.Module)
else()
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
endif()
find_package(pybind11 CONFIG REQUIRED)
find_package(OpenMP)  # Without it, as with Apple's compiler, every kernel runs on one thread.

file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp)
file(GLOB bindings CONFIGURE_DEPENDS module.cpp */bindings.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
target_include_directories(_core PRIVATE .)
if(OpenMP_CXX_FOUND)
  target_link_libraries(_core PRIVATE OpenMP::OpenMP_CXX)
endif()

# Plain loops become vector code only at -O3. Fused multiply-adds would make Arm's results differ from x86's.
target_compile_options(_core PRIVATE -O3 -ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Wextra -Wno-psabi)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^armv[78]l$")
  target_compile_options(_core PRIVATE -march=armv7-a -mfpu=neon -funsafe-math-optimizations)
endif()
if(EDGE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  target_compile_options(_core PRIVATE ${sanitizers} -O1 -g1 -D_GLIBCXX_ASSERTIONS -DEDGE_SANITIZE)
  target_link_options(_core PRIVATE ${sanitizers})
else()
  set_source_files_properties(${bindings} PROPERTIES COMPILE_OPTIONS -Os)
endif()

install(TARGETS _core DESTINATION edge)
