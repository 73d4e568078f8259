include(layer.cmake)

# From the bottom up. docs/architecture.md says what each is for. None has MPI: only the program links that.
add_layer(base LIBRARIES Boost::serialization fmt::fmt PkgConfig::Libraries Threads::Threads yaml-cpp)
add_layer(statistics USES base)
add_layer(options USES base)
add_layer(rows USES base)
add_layer(input USES base LIBRARIES BZip2::BZip2)
add_layer(xml USES input LIBRARIES EXPAT::EXPAT)
add_layer(scan USES xml LIBRARIES simdjson::simdjson)
add_layer(pass USES scan)
add_layer(cluster USES pass)
add_layer(outline USES pass)
add_layer(sketch/model USES outline)
add_layer(sketch/build USES sketch/model)
add_layer(sketch/format USES sketch/model)
add_layer(schema USES outline rows)
add_layer(xpath USES xml)
add_layer(tree USES xpath sketch/model)
add_layer(columns USES tree)
add_layer(query/plan USES xpath options statistics)
add_layer(query/analysis USES query/plan sketch/model)
add_layer(query/groups USES query/plan columns)
add_layer(query/estimate USES query/analysis query/groups)
add_layer(query/answer USES query/estimate)
add_layer(profile USES query/analysis tree schema)
add_layer(extract USES query/answer schema)
add_layer(validate USES tree statistics)
add_layer(structure USES tree statistics)
add_layer(stream USES query/groups)
add_layer(energy USES stream)
add_layer(output USES xml statistics rows LIBRARIES nlohmann_json::nlohmann_json)
add_layer(example USES output)
add_layer(api USES cluster sketch/build sketch/format extract profile validate structure energy)

set(resources "#include \"base/resources.hpp\"\n")
foreach(file ../configs/cluster.yaml ../configs/queries.yaml example/orders.dtd output/report.css)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  get_filename_component(name "${file}" NAME)
  string(MAKE_C_IDENTIFIER "${name}" name)
  file(READ "${file}" text)
  string(APPEND resources "const std::string_view statsreduce::resources::${name} = R\"resource(${text})resource\";\n")
endforeach()
file(CONFIGURE OUTPUT resources.cpp CONTENT "@resources@" @ONLY)

target_sources(base PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/resources.cpp")
target_include_directories(base PUBLIC "${PROJECT_SOURCE_DIR}/include")
# Highway's portable fallback is tested like the other targets; its one-lane fallback has no table look-ups.
target_compile_definitions(base PUBLIC HWY_BROKEN_EMU128=0 XXH_INLINE_ALL STATSREDUCE_VERSION="${PROJECT_VERSION}")
# GCC would move the hot loop's pairs of words through vector registers and the stack.
set_source_files_properties(sketch/build/value_loops.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)

get_property(objects GLOBAL PROPERTY layer_objects)
get_property(libraries GLOBAL PROPERTY layer_libraries)

# The library shows only include/statsreduce, so its users need none of our dependencies' headers.
add_library(statsreduce SHARED ${objects})
set_target_properties(statsreduce PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_compile_features(statsreduce PUBLIC cxx_std_20)
target_include_directories(statsreduce PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(statsreduce PRIVATE ${libraries})

# The same, to be linked into the program and the tests. It brings no headers.
add_library(statsreduce_core STATIC ${objects})
target_link_libraries(statsreduce_core PRIVATE ${libraries})

# The program sees the public headers, and of the layers only `options` and `base`.
add_layer(cli USES options LIBRARIES Boost::mpi MPI::MPI_CXX CLI11::CLI11)
file(GLOB commands CONFIGURE_DEPENDS cli/commands/*.cpp)
add_executable(statsreduce_cli ${commands})
set_target_properties(statsreduce_cli PROPERTIES OUTPUT_NAME statsreduce RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(statsreduce_cli PRIVATE cli statsreduce_core)

# mimalloc makes sketching about 3% faster than with the C library's allocator. Sanitizers bring their own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  find_library(MIMALLOC mimalloc REQUIRED)
  target_compile_definitions(cli PRIVATE STATSREDUCE_MIMALLOC)
  target_link_options(statsreduce_cli PRIVATE "LINKER:--push-state,--no-as-needed,${MIMALLOC},--pop-state")
endif()

include(install.cmake)
