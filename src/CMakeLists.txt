# The core has no MPI: the reduction is written against a transport, and only the program links the MPI one.
file(GLOB core_sources CONFIGURE_DEPENDS base/*.cpp input/*.cpp scan/*.cpp sketch/*.cpp query/*.cpp stats/*.cpp
     stream/*.cpp plan/*.cpp cluster/*.cpp output/*.cpp example/*.cpp )
list(FILTER core_sources EXCLUDE REGEX "mpi_transport")

set(resources "#include \"base/resources.hpp\"\n")
foreach(file ../configs/cluster.yaml ../configs/queries.yaml example/orders.dtd output/report.css)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  get_filename_component(name "${file}" NAME)
  string(MAKE_C_IDENTIFIER "${name}" name)
  file(READ "${file}" text)
  string(APPEND resources "const std::string_view statsreduce::resources::${name} = R\"resource(${text})resource\";\n")
endforeach()
file(CONFIGURE OUTPUT resources.cpp CONTENT "@resources@" @ONLY)

add_library(statsreduce_core STATIC ${core_sources} "${CMAKE_CURRENT_BINARY_DIR}/resources.cpp")
set_target_properties(statsreduce_core PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(statsreduce_core PUBLIC "${PROJECT_SOURCE_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}")
# Highway's portable fallback is tested like the other targets; its one-lane fallback has no table look-ups.
target_compile_definitions(statsreduce_core PUBLIC HWY_BROKEN_EMU128=0 XXH_INLINE_ALL
                           STATSREDUCE_VERSION="${PROJECT_VERSION}")
# GCC would move the hot loop's pairs of words through vector registers and the stack.
set_source_files_properties(sketch/value_loops.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
target_link_libraries(statsreduce_core PUBLIC Boost::serialization BZip2::BZip2 EXPAT::EXPAT fmt::fmt
                      nlohmann_json::nlohmann_json PkgConfig::Libraries simdjson::simdjson taocpp::pegtl
                      Threads::Threads yaml-cpp)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(statsreduce_cli ${cli_sources} cluster/mpi_transport.cpp)
set_target_properties(statsreduce_cli PROPERTIES OUTPUT_NAME statsreduce RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(statsreduce_cli PRIVATE statsreduce_core Boost::mpi MPI::MPI_CXX CLI11::CLI11)

# mimalloc makes sketching about 3% faster than with the C library's allocator. Sanitizers bring their own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  find_library(MIMALLOC mimalloc REQUIRED)
  target_compile_definitions(statsreduce_cli PRIVATE STATSREDUCE_MIMALLOC)
  target_link_options(statsreduce_cli PRIVATE "LINKER:--push-state,--no-as-needed,${MIMALLOC},--pop-state")
endif()

# The library shows only include/statsreduce, so its users need none of our dependencies' headers.
add_library(statsreduce SHARED api/statsreduce.cpp)
set_target_properties(statsreduce PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_compile_features(statsreduce PUBLIC cxx_std_20)
target_include_directories(statsreduce PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(statsreduce PRIVATE statsreduce_core)

include(install.cmake)
