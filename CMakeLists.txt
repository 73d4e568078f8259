cmake_minimum_required(VERSION 3.22)
project(statsreduce VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "Sketch huge XML collections in one pass, and query them with error bounds")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(BUILD_TESTING "Build the tests and benchmarks" ON)
option(STATSREDUCE_WERROR "Treat compiler warnings as errors" OFF)
option(STATSREDUCE_FUZZ "Link the fuzz targets with libFuzzer; see scripts/fuzz.sh" OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers
                    $<$<BOOL:${STATSREDUCE_WERROR}>:-Werror>
                    # Ranks on different CPUs must round alike.
                    -ffp-contract=off)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 REQUIRED COMPONENTS mpi serialization)
find_package(Threads REQUIRED)
find_package(EXPAT 2.4 REQUIRED)
find_package(BZip2 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Libraries REQUIRED IMPORTED_TARGET libarchive libhwy libisal liblzma libutf8proc libxxhash libzstd re2)

add_subdirectory(src)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
