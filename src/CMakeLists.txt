# The core has no MPI: the reduction is written against a transport, and only the program links the MPI one.
file(GLOB core_sources CONFIGURE_DEPENDS base/*.cpp input/*.cpp scan/*.cpp sketch/*.cpp query/*.cpp stats/*.cpp
     stream/*.cpp plan/*.cpp cluster/*.cpp output/*.cpp api/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "mpi_transport")
add_library(statsreduce_core STATIC ${core_sources})
target_include_directories(statsreduce_core PUBLIC "${PROJECT_SOURCE_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}")
# Highway's portable fallback is tested like the other targets; its one-lane fallback has no table look-ups.
target_compile_definitions(statsreduce_core PUBLIC HWY_BROKEN_EMU128=0 XXH_INLINE_ALL
                           STATSREDUCE_VERSION="${PROJECT_VERSION}")
target_link_libraries(statsreduce_core PUBLIC Boost::serialization BZip2::BZip2 EXPAT::EXPAT fmt::fmt
                      nlohmann_json::nlohmann_json PkgConfig::Libraries simdjson::simdjson taocpp::pegtl
                      Threads::Threads yaml-cpp)
